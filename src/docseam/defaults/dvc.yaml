# The stage graph, in the order of running. `docseam train` keeps this file up to date, so do not edit it.
vars:
  - code: .docseam/code  # a link to the installed docseam, which .docseam/stage starts

stages:
  link:  # `dvc exp run --temp` and `--queue` work in a copy that lacks .docseam and the sources
    cmd: '"$DVC_ROOT/.docseam/stage" link'
    outs: [.docseam/linked: {cache: false}]

  ingest:
    foreach: ${sources}
    do:
      cmd: .docseam/stage ingest ${key}
      deps: ["${item}", .docseam/linked,
             "${code}/pipeline", "${code}/corpus", "${code}/parts", "${code}/pages", "${code}/ocr"]
      outs: ["data/ingested/${key}"]

  dedupe:
    cmd: .docseam/stage dedupe
    deps: [data/ingested,
           "${code}/pipeline", "${code}/corpus", "${code}/pages", "${code}/ocr"]
    params: [sources, rename]
    # conflicts.csv names files, so neither git nor DVC keeps it.
    outs: [data/unique.parquet, reports/conflicts.csv: {cache: false}]

  read:
    cmd: .docseam/stage read
    deps: [data/unique.parquet,
           "${code}/pipeline", "${code}/corpus", "${code}/parts", "${code}/pages", "${code}/ocr"]
    params: [read, ocr]
    outs: [data/read]

  partition:
    cmd: .docseam/stage partition
    deps: [data/unique.parquet, data/read,
           "${code}/pipeline", "${code}/corpus", "${code}/pages", "${code}/ocr"]
    params: [seed, partition]
    outs: [data/documents.parquet, data/partitions, data/ledger.csv: {cache: false, persist: true}]

  check_documents:
    cmd: .docseam/stage check_documents
    deps: [data/documents.parquet, data/read,
           "${code}/pipeline", "${code}/checks", "${code}/corpus", "${code}/pages", "${code}/ocr"]
    params: [checks]
    outs: [reports/checks/documents.json: {cache: false}]

  rescan:
    cmd: .docseam/stage rescan
    deps: [data/documents.parquet, reports/checks/documents.json,
           "${code}/pipeline", "${code}/corpus", "${code}/parts", "${code}/pages", "${code}/ocr"]
    params: [seed, read, ocr, rescan]
    outs: [data/rescanned.parquet]

  augment:
    cmd: .docseam/stage augment
    deps: [data/documents.parquet, reports/checks/documents.json,
           "${code}/pipeline", "${code}/corpus", "${code}/parts", "${code}/pages", "${code}/ocr"]
    params: [seed, read, ocr, augment]
    outs: [data/augmented.parquet]

  check_pages:
    cmd: .docseam/stage check_pages
    deps: [data/documents.parquet, data/augmented.parquet,
           "${code}/pipeline", "${code}/checks", "${code}/corpus", "${code}/pages", "${code}/ocr"]
    params: [augment]
    outs: [reports/checks/pages.json: {cache: false}]

  vectorize:
    cmd: .docseam/stage vectorize
    deps: [data/documents.parquet, data/read, data/augmented.parquet, reports/checks/pages.json,
           "${code}/pipeline", "${code}/training", "${code}/corpus", "${code}/models", "${code}/pages",
           "${code}/ocr"]
    params: [vectorize]
    outs: [data/vectors]

  merge:
    cmd: .docseam/stage merge
    deps: [data/documents.parquet, data/read, data/augmented.parquet,
           "${code}/pipeline", "${code}/corpus", "${code}/models", "${code}/pages", "${code}/ocr"]
    params: [seed, merge]
    outs: [data/windows.parquet]

  train_svm:
    foreach: ${models.svm}
    do:
      cmd: .docseam/stage train_svm ${item}
      deps: [data/documents.parquet, data/read, data/augmented.parquet, data/vectors,
             "${code}/pipeline", "${code}/training", "${code}/evaluation", "${code}/corpus", "${code}/models",
             "${code}/pages", "${code}/ocr"]
      params: [seed, read, ocr, svm, review]
      outs: ["data/models/${item}"]

  train_window:
    foreach: ${models.window}
    do:
      cmd: .docseam/stage train_window ${item}
      deps: [data/documents.parquet, data/read, data/augmented.parquet, data/vectors, data/windows.parquet,
             "${code}/pipeline", "${code}/training", "${code}/evaluation", "${code}/corpus", "${code}/models",
             "${code}/pages", "${code}/ocr"]
      params: [seed, read, ocr, merge.copies, window, review]
      outs: ["data/models/${item}"]

  train_stream:
    foreach: ${models.stream}
    do:
      cmd: .docseam/stage train_stream ${item}
      deps: [data/documents.parquet, data/read, data/rescanned.parquet, data/augmented.parquet, reports/checks/pages.json,
             "${code}/pipeline", "${code}/training", "${code}/evaluation", "${code}/corpus", "${code}/models",
             "${code}/pages", "${code}/ocr"]
      params: [seed, read, ocr, vectorize.min_documents, review]
      outs: ["data/models/${item}"]

  evaluate:
    cmd: .docseam/stage evaluate
    deps: [data/documents.parquet, data/read, data/rescanned.parquet, data/models,
           "${code}/pipeline", "${code}/evaluation", "${code}/corpus", "${code}/models", "${code}/parts",
           "${code}/pages", "${code}/ocr"]
    params: [seed, models, evaluate]
    outs: [data/details.json, reports/plots: {cache: false}, reports/scores.json: {cache: false}]
    metrics: [reports/metrics.json: {cache: false}]

  register:
    cmd: .docseam/stage register
    deps: [data/documents.parquet, data/models, reports/scores.json,
           "${code}/pipeline", "${code}/registry", "${code}/corpus", "${code}/models", "${code}/pages",
           "${code}/ocr"]
    outs: [reports/registered.json: {cache: false}]

  promote:
    cmd: .docseam/stage promote
    deps: [data/documents.parquet, data/models, reports/scores.json, reports/registered.json,
           "${code}/pipeline", "${code}/registry", "${code}/checks", "${code}/evaluation", "${code}/corpus",
           "${code}/models", "${code}/parts", "${code}/pages", "${code}/ocr"]
    params: [seed, rename, promote, gates]
    outs: [reports/promotion.json: {cache: false}, reports/sections/promotion.json: {cache: false}]

  report:
    cmd: .docseam/stage report
    deps: [data/ingested, data/documents.parquet, data/read, data/details.json,
           reports/scores.json, reports/registered.json, reports/promotion.json, reports/sections,
           "${code}/pipeline", "${code}/registry", "${code}/training", "${code}/evaluation", "${code}/corpus",
           "${code}/models", "${code}/parts", "${code}/pages", "${code}/ocr"]
    params: [seed, rename]
    # errors.html shows pages, so neither git nor DVC keeps it.
    outs: [reports/report.html: {cache: false}, reports/errors.html: {cache: false}]

plots:
  - reports/plots/accuracy.json: {template: bar_horizontal, x: document_accuracy, y: model, title: Test documents right}
  - reports/plots/confusion.json: {template: confusion, x: given, y: real, title: The best model's page types}
  - reports/plots/calibration: {template: scatter, x: confidence, y: right}
  - reports/plots/loss: {x: epoch, y: [train_loss, validation_loss], y_label: loss}
