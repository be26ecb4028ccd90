"""Collects OpenTelemetry spans in memory, and encodes them as the exporters do."""

import json
import re

from opentelemetry import trace
from opentelemetry.exporter.otlp.json.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

exporter, provider = InMemorySpanExporter(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(exporter))
trace.set_tracer_provider(provider)


def take():
    spans = exporter.get_finished_spans()
    exporter.clear()
    return spans


def file(name, text):
    """Stack traces keep only their last frame, without this machine's paths."""
    text = re.sub(r'  File \\"(?:(?!\\n).)*+\\n(?:    (?:(?!\\n).)*+\\n)*+(?=  File )', "", text)
    return {"name": name, "text": re.sub(r'(File \\*")/[^"]*/(?:site-packages|players|python3\.\d+)/', r"\1", text)}


def otlp(spans):
    return file("traces.json", json.dumps(encode_spans(spans).to_dict(), separators=(",", ":")))
