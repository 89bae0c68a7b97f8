"""Trains a click model each night, and checks it before anything downstream may use it."""

from datetime import datetime, timedelta, timezone
from typing import Any

from airflow.sdk import DAG, task
from weft_airflow import WeftOperator

with DAG(
    dag_id="nightly_clicks",
    schedule="@daily",
    start_date=datetime(2026, 1, 1, tzinfo=timezone.utc),
    params={"folder": "clicks", "epochs": 10},
):
    train = WeftOperator(
        task_id="train",
        weft=["{{ var.value.get('weft', 'weft') }}"],
        options={
            "name": "clicks {{ ds }}",
            "model": "logistic",
            "workers": "2:4",
            "epochs": "{{ params.epochs }}",
            "input": "{{ params.folder }}/train",
            "validation": "{{ params.folder }}/validation",
            # A folder for each night, so that a retry finds its own job and no other.
            "output": "{{ params.folder }}/models/{{ ds }}",
        },
        retries=1,
        retry_delay=timedelta(seconds=1),
        execution_timeout=timedelta(hours=6),
    )

    @task
    def check(summary: Any) -> None:
        auc = summary["validation"]["auc"]
        if auc < 0.6:
            raise ValueError(f"The AUC of {summary['application']} is only {auc}.")
        print(f"The model of {summary['application']} has an AUC of {auc}.")

    check(train.output)
