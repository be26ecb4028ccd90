// Version 6 of the Vercel AI SDK with its own mock model. `denied` takes two requests, and the second is recorded.
// requires: ai@6 zod
import { convertToModelMessages, generateText, simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";

const QUESTION = "Refund order 7", ANSWER = "Order 7 is refunded.";
const PASSAGE = "Orders are refunded within 14 days.", SOURCE = "policy.md";
const ERROR = "bank is down", FRAGMENT = "Order 7 is refunded unless";
const RESULTS = { lookup: "order 7 is paid", refund: "refund sent" };
const CALLS = {
  plain: [], retrieval: [], one_call: ["refund"], two_calls: ["lookup", "refund"], tool_throws: ["refund"],
  denied: ["refund"], waiting: ["refund"], cut_off: [], service_error: [],
};
const usage = { inputTokens: { total: 9 }, outputTokens: { total: 4 } };
// From version 7, `response.messages` has only the last step.
const added = (result) => result.responseMessages ?? result.response.messages;

function reply(scene, prompt) {
  const made = (unified, ...content) => ({ content, finishReason: { unified }, usage, warnings: [] });
  if (CALLS[scene].length && prompt.at(-1).role === "user") {
    const call = (name) => ({ type: "tool-call", toolCallId: `call_${name}`, toolName: name, input: '{"order":7}' });
    return made("tool-calls", ...CALLS[scene].map(call));
  }
  if (scene === "cut_off") return made("length", { type: "text", text: FRAGMENT });
  if (scene === "service_error") return made("error", { type: "text", text: FRAGMENT });
  const source = {
    type: "source", sourceType: "document", id: "source_1", mediaType: "text/markdown", title: SOURCE, filename: SOURCE,
    providerMetadata: { anthropic: { citedText: PASSAGE } },
  };
  return made("stop", ...(scene === "retrieval" ? [source] : []), { type: "text", text: ANSWER });
}

function streamed({ content, finishReason }) {
  const failure = finishReason.unified === "error" ? [{ type: "error", error: new Error("service unavailable") }] : [];
  const parts = content.flatMap((part) => part.type !== "text" ? [part] : [
    { type: "text-start", id: "0" },
    ...part.text.split(/(?= )/).map((delta) => ({ type: "text-delta", id: "0", delta })),
    ...failure,
    { type: "text-end", id: "0" },
  ]);
  return { stream: simulateReadableStream({ chunks: [...parts, { type: "finish", finishReason, usage }] }) };
}

function settings(scene) {
  const make = (name) => tool({
    inputSchema: z.object({ order: z.number() }),
    needsApproval: ["denied", "waiting"].includes(scene),
    async execute() {
      if (name === "lookup") await new Promise((resolve) => setTimeout(resolve, 50));
      if (scene === "tool_throws") throw new Error(ERROR);
      return RESULTS[name];
    },
  });
  const model = new MockLanguageModelV3({
    doGenerate: async ({ prompt }) => reply(scene, prompt),
    doStream: async ({ prompt }) => streamed(reply(scene, prompt)),
  });
  return { model, tools: { lookup: make("lookup"), refund: make("refund") }, stopWhen: stepCountIs(5) };
}

async function chat(scene, originalMessages) {
  let messages;
  const result = streamText({ ...settings(scene), messages: await convertToModelMessages(originalMessages), onError() {} });
  const onFinish = (event) => { messages = structuredClone(event.messages); };
  const generateMessageId = () => "message_2";
  const body = await result.toUIMessageStreamResponse({ originalMessages, generateMessageId, sendSources: true, onFinish }).text();
  const part = messages.at(-1).parts.find(({ state }) => state === "approval-requested");
  if (scene !== "denied" || !part) return { body, messages };
  // What `useChat`'s `addToolApprovalResponse` does.
  Object.assign(part, { state: "approval-responded", approval: { ...part.approval, approved: false } });
  return chat(scene, messages);
}

async function generate(scene, messages) {
  const result = await generateText({ ...settings(scene), messages });
  const request = result.content.find(({ type }) => type === "tool-approval-request");
  const history = [...messages, ...added(result)];
  if (scene !== "denied" || !request) return { result, history };
  const refusal = { type: "tool-approval-response", approvalId: request.approvalId, approved: false };
  return generate(scene, [...history, { role: "tool", content: [refusal] }]);
}

const forms = {};
const keep = (name, kind, scene, payload) => { (forms[name] ??= { kind, scenes: {} }).scenes[scene] = payload; };
for (const scene of Object.keys(CALLS)) {
  const { body, messages } = await chat(scene, [{ id: "message_1", role: "user", parts: [{ type: "text", text: QUESTION }] }]);
  keep("ui_stream", "stream", scene, body);
  keep("ui_messages", "json", scene, { messages });
  // `generateText` throws when the service fails.
  if (scene === "service_error") continue;
  const { result, history } = await generate(scene, [{ role: "user", content: QUESTION }]);
  const { text, steps, finishReason, toolCalls, toolResults, sources, totalUsage } = result;
  keep("result", "json", scene, result);
  keep("result_fields", "json", scene, { text, steps, finishReason, toolCalls, toolResults, sources, usage: result.usage, totalUsage });
  keep("response_messages", "json", scene, added(result));
  keep("model_messages", "json", scene, { messages: history });
}
console.log(JSON.stringify({ made: "run", forms }));
