"""OpenInference's traces of a LangChain agent whose call fails, is denied or waits."""

# requires: openinference-instrumentation-langchain langchain langgraph langchain-openai
# requires: opentelemetry-sdk==1.45.2 opentelemetry-exporter-otlp-json-common
import scenes
import traced_agent
import tracing
from openinference.instrumentation.langchain import LangChainInstrumentor

LangChainInstrumentor().instrument(tracer_provider=tracing.provider)
scenes.emit(traced_agent.stopped_forms())
