# The stage graph. `docseam train` puts it in a workspace, and brings it up to date on every run.
# .docseam/stage starts the installed docseam, and .docseam/code is a link to its source.
plots:
  - reports/plots/accuracy.json: {template: bar_horizontal, x: document_accuracy, y: model, title: Test documents right}
  - reports/plots/confusion.json: {template: confusion, x: given, y: real, title: The best model's page types}
  - reports/plots/calibration: {template: scatter, x: confidence, y: right}
  - reports/plots/loss: {x: epoch, y: [train_loss, validation_loss], y_label: loss}

stages:
  ingest:
    foreach: ${sources}
    do:
      cmd: .docseam/stage ingest ${key}
      deps:
        - ${item}
        - .docseam/code/pipeline/stages/ingest.py
        - .docseam/code/corpus/cache.py
        - .docseam/code/corpus/ingest.py
        - .docseam/code/corpus/labels.py
        - .docseam/code/corpus/sources.py
        - .docseam/code/pages
        - .docseam/code/pipeline/data.py
        - .docseam/code/pipeline/listing.py
        - .docseam/code/parts/assembly.py
        - .docseam/code/parts/copying.py
        - .docseam/code/parts/fonts.py
        - .docseam/code/parts/forms.py
        - .docseam/code/parts/layers.py
        - .docseam/code/parts/navigation.py
        - .docseam/code/parts/part.py
        - .docseam/code/parts/staging.py
      outs:
        - data/ingested/${key}

  dedupe:
    cmd: .docseam/stage dedupe
    deps:
      - data/ingested
      - .docseam/code/pipeline/stages/dedupe.py
      - .docseam/code/corpus/dedupe.py
      - .docseam/code/pipeline/data.py
    params: [sources]
    outs:
      - data/unique.parquet
      - reports/conflicts.csv: {cache: false}

  read:
    cmd: .docseam/stage read
    deps:
      - data/unique.parquet
      - .docseam/code/pipeline/stages/read.py
      - .docseam/code/corpus/augment.py
      - .docseam/code/corpus/cache.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/corpus/reading.py
      - .docseam/code/ocr
      - .docseam/code/pages
      - .docseam/code/pipeline/data.py
    params: [read, ocr]
    outs:
      - data/read

  partition:
    cmd: .docseam/stage partition
    deps:
      - data/unique.parquet
      - data/read
      - .docseam/code/pipeline/stages/partition.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/corpus/dedupe.py
      - .docseam/code/corpus/partition.py
      - .docseam/code/pages/page.py
      - .docseam/code/pages/table.py
      - .docseam/code/pipeline/data.py
    params: [seed, partition]
    outs:
      - data/documents.parquet
      - data/partitions
      - data/ledger.csv: {cache: false, persist: true}

  check_documents:
    cmd: .docseam/stage check_documents
    deps:
      - data/documents.parquet
      - data/read
      - .docseam/code/pipeline/stages/check_documents.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/corpus/partition.py
      - .docseam/code/pages/page.py
      - .docseam/code/pages/table.py
      - .docseam/code/checks/running.py
      - .docseam/code/pipeline/data.py
      - .docseam/code/checks/data_docs.py
      - .docseam/code/checks/suites.py
    params: [checks]
    outs:
      - reports/checks/documents.json: {cache: false}

  rescan:
    cmd: .docseam/stage rescan
    deps:
      - data/documents.parquet
      - reports/checks/documents.json
      - .docseam/code/pipeline/stages/rescan.py
      - .docseam/code/corpus/augment.py
      - .docseam/code/corpus/cache.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/corpus/reading.py
      - .docseam/code/ocr
      - .docseam/code/pages
      - .docseam/code/pipeline/data.py
      - .docseam/code/pipeline/stages/read.py
    params: [seed, read, ocr, rescan]
    outs:
      - data/rescanned.parquet

  augment:
    cmd: .docseam/stage augment
    deps:
      - data/documents.parquet
      - reports/checks/documents.json
      - .docseam/code/pipeline/stages/augment.py
      - .docseam/code/corpus/augment.py
      - .docseam/code/corpus/cache.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/corpus/reading.py
      - .docseam/code/ocr
      - .docseam/code/pages
      - .docseam/code/pipeline/data.py
      - .docseam/code/pipeline/stages/read.py
    params: [seed, read, ocr, augment]
    outs:
      - data/augmented.parquet

  check_pages:
    cmd: .docseam/stage check_pages
    deps:
      - data/documents.parquet
      - data/augmented.parquet
      - .docseam/code/pipeline/stages/check_pages.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/corpus/partition.py
      - .docseam/code/pages/page.py
      - .docseam/code/pages/table.py
      - .docseam/code/checks/running.py
      - .docseam/code/pipeline/data.py
      - .docseam/code/checks/data_docs.py
      - .docseam/code/checks/suites.py
    params: [augment]
    outs:
      - reports/checks/pages.json: {cache: false}

  vectorize:
    cmd: .docseam/stage vectorize
    deps:
      - data/documents.parquet
      - data/read
      - data/augmented.parquet
      - reports/checks/pages.json
      - .docseam/code/pipeline/stages/vectorize.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/models/vocabulary.py
      - .docseam/code/pages/page.py
      - .docseam/code/pages/table.py
      - .docseam/code/pipeline/data.py
      - .docseam/code/training/vectors.py
    params: [vectorize]
    outs:
      - data/vectors

  merge:
    cmd: .docseam/stage merge
    deps:
      - data/documents.parquet
      - data/read
      - data/augmented.parquet
      - .docseam/code/pipeline/stages/merge.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/corpus/merge.py
      - .docseam/code/models/model.py
      - .docseam/code/models/vocabulary.py
      - .docseam/code/models/window.py
      - .docseam/code/pages/page.py
      - .docseam/code/pages/table.py
      - .docseam/code/pipeline/data.py
    params: [seed, merge]
    outs:
      - data/windows.parquet

  train_svm:
    foreach: ${models.svm}
    do:
      cmd: .docseam/stage train_svm ${item}
      deps:
        - data/documents.parquet
        - data/vectors
        - data/read
        - data/augmented.parquet
        - .docseam/code/pipeline/stages/train_svm.py
        - .docseam/code/corpus/corpus.py
        - .docseam/code/evaluation/metrics.py
        - .docseam/code/evaluation/protocols.py
        - .docseam/code/models/model.py
        - .docseam/code/models/svm.py
        - .docseam/code/models/vocabulary.py
        - .docseam/code/pages/page.py
        - .docseam/code/pages/table.py
        - .docseam/code/pipeline/data.py
        - .docseam/code/training/calibration.py
        - .docseam/code/training/svm.py
        - .docseam/code/training/vectors.py
      params: [seed, read, ocr, svm, review]
      outs:
        - data/models/${item}

  train_window:
    foreach: ${models.window}
    do:
      cmd: .docseam/stage train_window ${item}
      deps:
        - data/read
        - data/augmented.parquet
        - data/vectors
        - data/windows.parquet
        - data/documents.parquet
        - .docseam/code/pipeline/stages/train_window.py
        - .docseam/code/corpus/corpus.py
        - .docseam/code/evaluation/metrics.py
        - .docseam/code/evaluation/protocols.py
        - .docseam/code/models/model.py
        - .docseam/code/models/vocabulary.py
        - .docseam/code/models/window.py
        - .docseam/code/pages/page.py
        - .docseam/code/pages/table.py
        - .docseam/code/pipeline/data.py
        - .docseam/code/training/batches.py
        - .docseam/code/training/calibration.py
        - .docseam/code/training/networks.py
        - .docseam/code/training/vectors.py
        - .docseam/code/training/window.py
      params: [seed, read, ocr, window, review]
      outs:
        - data/models/${item}

  train_stream:
    foreach: ${models.stream}
    do:
      cmd: .docseam/stage train_stream ${item}
      deps:
        - data/documents.parquet
        - data/read
        - data/rescanned.parquet
        - data/augmented.parquet
        - reports/checks/pages.json
        - .docseam/code/pipeline/stages/train_stream.py
        - .docseam/code/corpus/corpus.py
        - .docseam/code/evaluation/metrics.py
        - .docseam/code/evaluation/protocols.py
        - .docseam/code/models/model.py
        - .docseam/code/models/stream
        - .docseam/code/models/vocabulary.py
        - .docseam/code/pages/page.py
        - .docseam/code/pages/table.py
        - .docseam/code/pipeline/data.py
        - .docseam/code/training/calibration.py
        - .docseam/code/training/stream
        - .docseam/code/training/vectors.py
      params: [seed, read, ocr, vectorize.min_documents, review]
      outs:
        - data/models/${item}

  evaluate:
    cmd: .docseam/stage evaluate
    deps:
      - data/documents.parquet
      - data/read
      - data/rescanned.parquet
      - data/models
      - .docseam/code/pipeline/stages/evaluate.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/evaluation/details.py
      - .docseam/code/evaluation/metrics.py
      - .docseam/code/evaluation/protocols.py
      - .docseam/code/evaluation/scores.py
      - .docseam/code/evaluation/speed.py
      - .docseam/code/models
      - .docseam/code/pages/page.py
      - .docseam/code/pages/table.py
      - .docseam/code/pipeline/data.py
    params: [seed, models, evaluate]
    outs:
      - data/details.json
      - reports/plots: {cache: false}
      - reports/scores.json: {cache: false}
    metrics:
      - reports/metrics.json: {cache: false}

  register:
    cmd: .docseam/stage register
    deps:
      - data/models
      - reports/scores.json
      - data/documents.parquet
      - .docseam/code/pipeline/stages/register.py
      - .docseam/code/pipeline/data.py
      - .docseam/code/registry/refs.py
      - .docseam/code/registry/client.py
    outs:
      - reports/registered.json: {cache: false}

  promote:
    cmd: .docseam/stage promote
    deps:
      - reports/registered.json
      - reports/scores.json
      - data/documents.parquet
      - data/models
      - .docseam/code/pipeline/stages/promote.py
      - .docseam/code/corpus
      - .docseam/code/evaluation
      - .docseam/code/models
      - .docseam/code/ocr
      - .docseam/code/pages
      - .docseam/code/registry/changes.py
      - .docseam/code/checks/running.py
      - .docseam/code/registry/comparison.py
      - .docseam/code/pipeline/data.py
      - .docseam/code/checks/data_docs.py
      - .docseam/code/registry/refs.py
      - .docseam/code/registry/client.py
      - .docseam/code/registry/promotion.py
      - .docseam/code/checks/suites.py
    params: [seed, promote, gates]
    outs:
      - reports/promotion.json: {cache: false}
      - reports/sections/promotion.json: {cache: false}

  report:
    cmd: .docseam/stage report
    deps:
      - data/ingested
      - data/details.json
      - reports/scores.json
      - reports/registered.json
      - reports/promotion.json
      - reports/sections
      - .docseam/code/pipeline/stages/report.py
      - .docseam/code/corpus/corpus.py
      - .docseam/code/evaluation/metrics.py
      - .docseam/code/evaluation/protocols.py
      - .docseam/code/evaluation/report
      - .docseam/code/evaluation/scores.py
      - .docseam/code/models
      - .docseam/code/pages
      - .docseam/code/pipeline/data.py
      - .docseam/code/registry/client.py
      - .docseam/code/training/gradcam.py
      - .docseam/code/training/networks.py
    outs:
      - reports/report.html: {cache: false}
      - reports/errors.html: {cache: false}  # it shows pages, so neither git nor DVC keeps it
