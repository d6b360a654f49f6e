# Change a value here and run `dvc repro`, or pass --set KEY=VALUE to `docseam train`.

sources: {}  # name: folder; `docseam train SOURCE...` fills this in
rename: {}  # old type: new type; two with one new name are merged, and `unknown` teaches cuts only
seed: 0  # of new documents' partitions, augmenting, merging, training and the evaluation sets

models:  # by family; `docseam train --models NAME,...` fills this in
  svm: [svm]
  window: [hybrid-1]
  stream: [stream]

read:
  few_words: 30  # a page with no more words in its text layer is OCRed, if it shows other print
  glance: 150  # how much of a scan a first look reads, in line heights of text; 0 reads all

ocr:
  engine: ppocr  # or doctr or tesseract
  weights: null  # a folder; by default, the engine's own
  precision: auto  # int8 and bf16 where the processor has them, or f32
  detector: db_resnet50  # doctr only: an architecture or a Hugging Face repository
  recogniser: crnn_mobilenet_v3_small

partition:  # shares of each type's new documents; training gets the rest
  validation: 0.2
  test: 0.2

rescan:
  max_pages: 3000  # pages that are also read as a scanner would deliver them

augment:
  min_pages: 500  # training pages of each type, copies included

vectorize:
  words: 1500  # the size of the TF-IDF vocabulary of svm and the window networks
  min_documents: 3  # a rarer word could identify someone
  counting: words  # an OCRed word counts as 1; or by its `confidence`; or with its `alternatives` too

merge:
  min_windows: 5000  # the fewest windows that a network learns from
  keep_no_cut: 0.1  # the share of windows without a cut that is kept

svm:
  c: 1.0  # the cost of a margin error

window:  # the rnn, cnn and hybrid networks
  max_epochs: 6  # the epoch with the lowest validation loss is kept
  repeats: 1  # trainings from successive seeds, of which the lowest validation loss is kept
  batch_size: 32
  learning_rate: 0.001
  weight_decay: 0.01
  dense_dropout: 0.5  # before the dense layers
  map_dropout: 0.1  # of whole feature maps, in the convolution blocks
  type_loss_weight: 1.0  # the loss is the sum of these two terms
  cut_loss_weight: 3.0

review:
  precision: 0.99  # the share of unflagged documents that must be right

evaluate:
  sets: 100  # evaluation sets, each of up to 100 files of ten documents

checks:
  min_documents: 3  # a type with fewer distinct documents is learnt, and named as too small
  max_empty_share: 0.2  # of pages that are not blank and yet gave no text

promote:
  collapse: 0.5  # the champion stays if, of any type, the challenger finds less than this share of what it finds

gates:  # the lowest test scores, from 0 to 1, with which a model may become champion
  min_split_accuracy: 0.0
  min_page_accuracy: 0.0
  min_document_accuracy: 0.0
