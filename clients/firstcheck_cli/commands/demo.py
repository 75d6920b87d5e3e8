"""`firstcheck demo`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from firstcheck_cli.commands.inspect import describe
from firstcheck_cli.figures import print_evaluation
from firstcheck_cli.output import progress_bar, say
from firstcheck_cli.shortlist import print_shortlist
from firstcheck_index.errors import BadInput


def demo(
    *, web: bool = False, save: Annotated[Path | None, Parameter(metavar="FILE.csv")] = None
) -> None:
    """Build, serve, ask and evaluate on a synthetic market. Needs no data and no server.

    Args:
        web: Open the web page, and serve it until Ctrl-C.
        save: Only write the synthetic deals, to try other commands on.
    """
    import webbrowser

    import polars as pl

    from firstcheck_client import Client
    from firstcheck_index.data.origin import Origin
    from firstcheck_index.reading.frame import from_frame
    from firstcheck_index.semantics.building import NO_ENCODER
    from firstcheck_index.synthetic.details import with_details
    from firstcheck_index.synthetic.market import synthetic_market
    from firstcheck_services.calls.listener import Listener
    from firstcheck_services.runtime.plan import Plan, serving
    from firstcheck_services.runtime.stopping import StopSignal
    from firstcheck_services.scorer.sources import FromEvents

    market = with_details(synthetic_market())
    if save:
        if save.exists():
            raise BadInput(f"{save} exists already; choose another name")
        market.with_columns(pl.col("tags").list.join("|")).write_csv(save)
        say(f"Wrote {market.height:,} synthetic deals to {save}")
        return
    events = from_frame(market)
    say(f"A synthetic market with invented names, of {describe(events)}")
    listener = Listener(http_port=0 if web else None)
    # Only the page takes a pitch, so the terminal's demo needs no encoder, and no network.
    source = FromEvents(events, Origin({}), encoder="" if web else NO_ENCODER)
    with serving(Plan(source, listener, evaluation=True)) as addresses:
        if web:
            stop = StopSignal()
            print(f"The page is at {addresses['http']} until you press Ctrl-C.", flush=True)
            webbrowser.open(addresses["http"])
            stop.wait()
            return
        say(f"Asking over gRPC at {addresses['grpc']} for a seed round in fintech, in Northport:")
        say()
        with Client(addresses["grpc"]) as client:
            answer = client.recommend(
                tags=["fintech", "fintech analytics"],
                stage="seed",
                region="Northport",
                page_size=5,
                explain=True,
            )
        print_shortlist(answer, explain=True, chosen=False)
        say()
        say("Replaying the latest tenth of the synthetic deals:")
        with progress_bar() as progress, Client(addresses["grpc"], on_progress=progress) as client:
            evaluation = client.evaluate().message
        print_evaluation(evaluation)
    say()
    say("Next, see this as a web page, or try a funding file of your own:")
    say("  firstcheck demo --web")
    say("  firstcheck inspect deals.csv")
    say("  firstcheck recommend --events deals.csv --tag fintech --stage seed --explain")
