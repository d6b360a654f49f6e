"""One thin module for each stage of `dvc.yaml`, each with a `run(params, *arguments)`."""
