"""The nightly job of a click model.

It goes on from yesterday's model, measures the two on the same rows, and scores with the better.
That is also the one from which the next night goes on.
"""

from datetime import date, datetime, timedelta, timezone
from typing import Any

from airflow.sdk import DAG, task
from weft_airflow import WeftOperator

WEFT = ["{{ var.value.get('weft', 'weft') }}"]


def today(name: str) -> str:
    """A folder for each night, so that a retry finds its own job and no other."""
    return "{{ params.folder }}/" + name + "/{{ ds }}"


with DAG(
    dag_id="nightly_clicks",
    schedule="@daily",
    start_date=datetime(2026, 1, 1, tzinfo=timezone.utc),
    # Each night needs the one before it.
    catchup=True,
    max_active_runs=1,
    params={"folder": "clicks", "first_day": "2026-01-01", "epochs": 10},
    default_args={
        "retries": 1,
        "retry_delay": timedelta(seconds=1),
        "execution_timeout": timedelta(hours=6),
    },
):

    @task
    def find_yesterday(folder: str, day: str, first_day: str) -> Any:
        """An evaluation's folder stands for its better model. None leaves an option out."""
        before = date.fromisoformat(day) - timedelta(days=1)
        return None if day == first_day else f"{folder}/evaluations/{before}"

    yesterday = find_yesterday("{{ params.folder }}", "{{ ds }}", "{{ params.first_day }}")

    train = WeftOperator(
        task_id="train",
        weft=WEFT,
        options={
            "name": "clicks {{ ds }}",
            "model": "logistic",
            "init_model": yesterday,
            "min_count": 2,
            "expire_after": 30,
            "workers": "2:4",
            "epochs": "{{ params.epochs }}",
            "input": today("train"),
            "output": today("models"),
        },
    )
    evaluate = WeftOperator(
        task_id="evaluate",
        weft=WEFT,
        action="evaluate",
        options={
            "model_dir": today("models"),
            "against": yesterday,
            "input": today("validation"),
            "output": today("evaluations"),
        },
    )
    score = WeftOperator(
        task_id="score",
        weft=WEFT,
        action="predict",
        options={
            "model_dir": today("evaluations"),
            "input": today("candidates"),
            "output": today("scores"),
            "output_format": "parquet",
        },
    )

    @task
    def announce(summary: Any) -> None:
        print(f"Scored with {summary['better']}.")

    train >> evaluate >> score >> announce(evaluate.output)
