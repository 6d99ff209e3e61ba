[ -x "$TOOLS/mlflow/bin/mlflow" ] || { uv venv -q --clear "$TOOLS/mlflow" && uv pip install -q -p "$TOOLS/mlflow" 'mlflow==3.19.*'; }
