"""MLflow: versions, their comparison, promotion, rollback and drift."""
