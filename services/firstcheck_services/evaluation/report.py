"""An evaluation as one HTML file that works offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from firstcheck.v1.evaluation_pb2 import Evaluation, Scenario
from firstcheck_services.evaluation.charts import charts


def report_html(evaluation: Evaluation) -> str:
    pages = Environment(
        loader=PackageLoader("firstcheck_services.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    scenario = Scenario.Name(evaluation.scenario).removeprefix("SCENARIO_")
    return pages.get_template("report.html").render(
        data=evaluation.data,
        splits=evaluation.splits,
        sweeps=evaluation.sweeps,
        scenario=scenario.lower().replace("_", " ") if evaluation.scenario else "",
        charts=charts(evaluation.splits[0].models, evaluation.sweeps, evaluation.data),
    )
