"""An evaluation as one HTML file that works offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from firstcheck.v1.evaluation_pb2 import Evaluation
from firstcheck_client.evaluation import figure_text, range_text
from firstcheck_services.evaluation.report.charts import charts
from firstcheck_services.evaluation.report.glossary import MEASURES, model_line


def report_html(evaluation: Evaluation) -> str:
    pages = Environment(
        loader=PackageLoader("firstcheck_services.evaluation.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    return pages.get_template("report.html").render(
        **{field: getattr(evaluation, field) for field in evaluation.DESCRIPTOR.fields_by_name},
        charts=charts(evaluation),
        measures=MEASURES,
        model_line=model_line,
        figure_text=figure_text,
        range_text=range_text,
    )
