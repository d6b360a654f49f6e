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
  ocr: false  # whether each copy is drawn and read again, which is slow, and not made from what was read

vectorize:
  words: 1500  # the size of the TF-IDF vocabulary of svm and the window networks
  min_documents: 3  # a rarer word could identify someone
  counting: words  # an OCRed word counts as 1; or by its `confidence`; or with its `alternatives` too

merge:
  min_windows: 20000  # the fewest windows in a network's epoch
  keep_no_cut: 1.0  # the share of windows without a cut that is kept; the thesis keeps 0.1
  mix: 0.8  # the share of documents whose later pages are swapped for others of their type
  copies: false  # whether the networks also learn from the augmented copies

svm:
  c: 1.0  # the cost of a margin error

window:  # the rnn, cnn and hybrid networks
  max_epochs: 6  # the epoch with the lowest validation loss is kept
  repeats: 1  # trainings from successive seeds, of which the lowest validation loss is kept
  batch_size: 128  # windows
  pictures: 24  # the pages of a batch whose pictures are used: they take nearly all the time
  learning_rate: 0.007  # at its peak; it falls to 0
  weight_decay: 0.5
  dense_dropout: 0.1  # before the dense layers
  map_dropout: 0.0  # of whole feature maps, in the convolution blocks
  word_dropout: 0.9  # each page loses up to this share of its words
  warp: 0.04  # how far a picture is shifted, stretched and slanted
  label_smoothing: 0.1
  type_loss_weight: 1.0  # the loss is the sum of these two terms
  cut_loss_weight: 1.0

review:
  precision: 0.99  # the share of unflagged documents that must be right

evaluate:
  sets: 100  # test sets, each of up to 100 files of ten documents

checks:
  min_documents: 3  # a type with fewer distinct documents is learnt, and named as too small
  max_empty_share: 0.2  # of pages that are not blank and yet gave no text

promote:
  collapse: 0.5  # the champion stays if, of any type, the challenger finds less than this share of what it finds

gates:  # the lowest test scores, from 0 to 1, with which a model may become champion
  min_split_accuracy: 0.0
  min_page_accuracy: 0.0
  min_document_accuracy: 0.0
