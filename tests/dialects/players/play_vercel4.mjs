// Version 4 of the Vercel AI SDK with its own mock model. A tool without `execute` is how it waits for a person.
// requires: ai@4 zod@3
import { appendResponseMessages, generateText, simulateReadableStream, streamText, tool } from "ai";
import { MockLanguageModelV1 } from "ai/test";
import { z } from "zod";

const QUESTION = "Refund order 7", ANSWER = "Order 7 is refunded.", SOURCE = "policy.md";
const ERROR = "bank is down", FRAGMENT = "Order 7 is refunded unless";
const RESULTS = { lookup: "order 7 is paid", refund: "refund sent" };
const CALLS = {
  plain: [], retrieval: [], one_call: ["refund"], two_calls: ["lookup", "refund"], tool_throws: ["refund"],
  waiting: ["refund"], cut_off: [], service_error: [],
};
const usage = { promptTokens: 9, completionTokens: 4 }, rawCall = { rawPrompt: null, rawSettings: {} };

function reply(scene, prompt) {
  const made = (finishReason, rest) => ({ finishReason, usage, rawCall, ...rest });
  if (CALLS[scene].length && prompt.at(-1).role === "user") {
    const call = (name) => ({ toolCallType: "function", toolCallId: `call_${name}`, toolName: name, args: '{"order":7}' });
    return made("tool-calls", { toolCalls: CALLS[scene].map(call) });
  }
  if (scene === "cut_off") return made("length", { text: FRAGMENT });
  if (scene === "service_error") return made("error", { text: FRAGMENT });
  const source = { sourceType: "url", id: "source_1", url: `https://example.com/${SOURCE}`, title: SOURCE };
  return made("stop", { text: ANSWER, sources: scene === "retrieval" ? [source] : [] });
}

function streamed({ text, toolCalls = [], sources = [], finishReason }) {
  const chunks = [
    ...sources.map((source) => ({ type: "source", source })),
    ...(text?.split(/(?= )/) ?? []).map((textDelta) => ({ type: "text-delta", textDelta })),
    ...toolCalls.map((call) => ({ type: "tool-call", ...call })),
    ...(finishReason === "error" ? [{ type: "error", error: new Error("service unavailable") }] : []),
    { type: "finish", finishReason, usage },
  ];
  return { stream: simulateReadableStream({ chunks }), rawCall };
}

function settings(scene) {
  const make = (name) => tool({
    parameters: z.object({ order: z.number() }),
    execute: scene === "waiting" ? undefined : async () => {
      if (name === "lookup") await new Promise((resolve) => setTimeout(resolve, 50));
      if (scene === "tool_throws") throw new Error(ERROR);
      return RESULTS[name];
    },
  });
  const model = new MockLanguageModelV1({
    doGenerate: async ({ prompt }) => reply(scene, prompt),
    doStream: async ({ prompt }) => streamed(reply(scene, prompt)),
  });
  return { model, tools: { lookup: make("lookup"), refund: make("refund") }, maxSteps: 5, prompt: QUESTION };
}

const forms = {};
const keep = (name, kind, scene, payload) => { (forms[name] ??= { kind, scenes: {} }).scenes[scene] = payload; };
for (const scene of Object.keys(CALLS)) {
  keep("data_stream", "stream", scene, await streamText(settings(scene)).toDataStreamResponse({ sendSources: true }).text());
  // `generateText` throws when a tool or the service fails.
  if (["tool_throws", "service_error"].includes(scene)) continue;
  const result = await generateText(settings(scene));
  const messages = [{ id: "message_1", role: "user", content: QUESTION }];
  keep("result", "json", scene, result);
  keep("ui_messages", "json", scene, { messages: appendResponseMessages({ messages, responseMessages: result.response.messages }) });
}
console.log(JSON.stringify({ made: "run", forms }));
