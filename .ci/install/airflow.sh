[ -x "$TOOLS/airflow/bin/airflow" ] || {
  uv venv -q --clear "$TOOLS/airflow" && uv pip install -q -p "$TOOLS/airflow" apache-airflow==3.4.1 apache-airflow-providers-standard
}
