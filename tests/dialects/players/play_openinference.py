"""OpenInference's traces of a LangChain agent."""

# requires: openinference-instrumentation-langchain langchain langgraph langchain-openai
# requires: opentelemetry-sdk==1.45.2 opentelemetry-exporter-otlp-json-common opentelemetry-exporter-otlp-proto-common
import base64
import io

import scenes
import traced_agent
import tracing
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace.export import ConsoleSpanExporter


def console(scene):
    out = io.StringIO()
    ConsoleSpanExporter(out=out).export(traced_agent.play(scene))
    return tracing.file("console.txt", out.getvalue())


LangChainInstrumentor().instrument(tracer_provider=tracing.provider)
protobuf = base64.b64encode(encode_spans(traced_agent.play("plain")).SerializeToString()).decode()
scenes.emit(
    traced_agent.forms()
    | {
        "console": ("answers", {scene: console(scene) for scene in ("plain", "one_call")}),
        "protobuf": ("answers", {"plain": {"name": "traces.pb", "base64": protobuf}}),
    }
)
