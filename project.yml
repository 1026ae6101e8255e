title: "spacy-posdar: training, scoring and benchmarks"
description: >
  `all` trains and packages the paper's PErel model on Switchboard. `general`, `meeting` and `conversation`
  rebuild the ready models. Set a variable with a dot before it: `spacy project run all . --vars.gpu_id 0`.

vars:
  # A folder that holds swda.zip and the other archives, in place of downloading them. Or set POSDAR_ARCHIVES.
  archives: ""
  gpu_id: -1
  epochs: 10
  config: "perel"
  version: "0.1.0"
  # For `study` and `tune`
  corpus: "swda"
  seeds: 3
  jobs: 1
  trials: 100
  storage: "sqlite:///training/tune/tune.db"
  # basic, general or full
  mrda_labels: "general"
  transformer: "FacebookAI/roberta-base"
  # The everyday dialogues are few, so an epoch reads them twice.
  everyday: "corpus/everyday/train.spacy+corpus/everyday/more.spacy"
  models: "spacy_posdar/pretrained"
  switchboard: "switchboard/spacy_posdar_switchboard"
  # For `general`: what to calibrate and score on (a .spacy file, or excerpts as JSONL), and the run's size.
  dev: "corpus/talk/dev.spacy"
  dialogues: 1000000
  teacher_steps: 1850
  taught_words: 1800000
  student_steps: 5500
  labelled: "corpus/talk/train.spacy+corpus/talk/written.spacy"
  voice: "corpus/talk/voice.spacy"

directories: ["assets", "configs", "corpus", "metrics", "packages", "training"]

workflows:
  all: [fetch, convert, train, evaluate, package]
  general: [talk, general-teacher, general-distil, general-tagger, live-tagger, general-score]
  conversation:
    - fetch
    - convert
    - ami
    - mrda
    - more-talk
    - conversation-teacher
    - conversation-distil
    - conversation-tagger
    - conversation-segmenter
    - conversation-live-tagger
    - conversation-score
  meeting: [ami, meeting-teacher, meeting-distil, meeting-tagger, meeting-segmenter, meeting-score]
  mrda-model: [mrda, mrda-tagger]

commands:
  - name: fetch
    help: "Get SwDA and verify its content"
    script:
      - 'python -m spacy_posdar.corpora fetch swda --archives "${vars.archives}"'
    outputs: [assets/downloads/swda.zip]

  - name: convert
    help: "Convert SwDA to .spacy files"
    script:
      - "python -m spacy_posdar.corpora convert swda"
    deps: [assets/downloads/swda.zip]
    outputs: [corpus/swda]

  - name: train
    help: "Train one of the paper's models"
    script:
      - >-
        python -m spacy train configs/${vars.config}.cfg -o training/${vars.config} --gpu-id ${vars.gpu_id}
        --paths.train corpus/swda/train.spacy --paths.dev corpus/swda/dev.spacy
        --training.max_epochs ${vars.epochs}
    deps: [corpus/swda, "configs/${vars.config}.cfg"]
    outputs: ["training/${vars.config}/model-best"]

  - name: evaluate
    help: "Score it on test"
    script:
      - >-
        python -m spacy evaluate training/${vars.config}/model-best corpus/swda/test.spacy
        --output metrics/${vars.config}.json --gpu-id ${vars.gpu_id}
      - "python -m scripts.score labels training/${vars.config}/model-best corpus/swda/dev.spacy corpus/swda/test.spacy"
    deps: ["training/${vars.config}/model-best"]
    outputs: ["metrics/${vars.config}.json"]

  - name: package
    help: "Make it a package that pip installs"
    script:
      - >-
        python -m spacy package training/${vars.config}/model-best packages --name swda_${vars.config}
        --version ${vars.version} --force
    deps: ["training/${vars.config}/model-best"]
    outputs: ["packages/en_swda_${vars.config}-${vars.version}"]

  - name: ami
    help: "Get and convert AMI"
    script:
      - 'python -m spacy_posdar.corpora fetch ami --archives "${vars.archives}"'
      - "python -m spacy_posdar.corpora convert ami"
    outputs: [corpus/ami]

  - name: mrda
    help: "Get MRDA and convert its three label sets"
    script:
      - 'python -m spacy_posdar.corpora fetch mrda-basic --archives "${vars.archives}"'
      - "python -m spacy_posdar.corpora convert mrda-basic"
      - "python -m spacy_posdar.corpora convert mrda-general"
      - "python -m spacy_posdar.corpora convert mrda-full"
    outputs: [corpus/mrda-basic, corpus/mrda-general, corpus/mrda-full]

  - name: talk
    help: "Get the open sources, and convert their labels and the made-up dialogues"
    script:
      - 'python -m spacy_posdar.corpora fetch talk --archives "${vars.archives}"'
      - "python -m spacy_posdar.corpora convert talk --limit ${vars.dialogues}"
    deps: [assets/talk]
    outputs: [corpus/talk]

  - name: general-teacher
    help: "Train and bundle general-large. It resumes from its checkpoint; delete that to start afresh"
    script:
      - >-
        python -m spacy train configs/general-large.cfg -o training/general-large --gpu-id ${vars.gpu_id}
        --paths.checkpoint training/general-large/checkpoint.safetensors --training.max_steps ${vars.teacher_steps}
        --components.dialogue_act_tagger.model.transformer ${vars.transformer}
      - "python -m scripts.bundle training/general-large/model-last ${vars.models}/general-large/tagger --dev ${vars.dev}"
    deps: [corpus/talk, configs/general-large.cfg]
    outputs: ["${vars.models}/general-large/tagger"]

  - name: general-distil
    help: "Let general-large label raw talk. It resumes; delete corpus/talk-taught after training a new teacher"
    script:
      - >-
        python -m scripts.distil turns general-large corpus/talk/unlabelled.jsonl corpus/talk-taught
        --words ${vars.taught_words} --gpu-id ${vars.gpu_id}
    deps: [corpus/talk, "${vars.models}/general-large/tagger"]
    outputs: [corpus/talk-taught]

  - name: general-tagger
    help: "Train and bundle general"
    script:
      - >-
        python -m spacy train configs/general.cfg -o training/general --gpu-id ${vars.gpu_id}
        --paths.train corpus/talk-taught+${vars.labelled}+${vars.voice}
        --paths.word_vectors ${vars.transformer} --training.max_steps ${vars.student_steps}
      - "python -m scripts.bundle training/general/model-last ${vars.models}/general/tagger --dev ${vars.dev}"
    deps: [corpus/talk-taught, configs/general.cfg]
    outputs: ["${vars.models}/general/tagger"]

  - name: live-tagger
    help: "Train and bundle its forward-only twin"
    script:
      - >-
        python -m spacy train configs/live.cfg -o training/live --gpu-id ${vars.gpu_id}
        --paths.train corpus/talk-taught+${vars.labelled}+${vars.voice}
        --paths.word_vectors ${vars.transformer} --training.max_steps ${vars.student_steps}
      - >-
        python -m scripts.bundle training/live/model-last ${vars.models}/live/tagger --dev ${vars.dev}
        --voice corpus/talk/voice-dev.spacy
    deps: [corpus/talk-taught, configs/live.cfg]
    outputs: ["${vars.models}/live/tagger"]

  - name: general-score
    help: "Print the three cards' figures on dev"
    script:
      - "python -m scripts.score labels general-large ${vars.dev} --raw"
      - "python -m scripts.score labels general ${vars.dev} --conditions 3 --raw --details"
      - "python -m scripts.score labels live ${vars.dev} --raw"
      - "python -m scripts.score links general ${vars.dev}"

  - name: more-talk
    help: "Convert SwDA in spoken order, and the made-up everyday dialogues"
    script:
      - 'python -m spacy_posdar.corpora fetch swda-spoken --archives "${vars.archives}"'
      - "python -m spacy_posdar.corpora convert swda-spoken"
      - "python -m spacy_posdar.corpora convert everyday"
    deps: [assets/everyday]
    outputs: [corpus/swda-spoken, corpus/everyday]

  - name: conversation-teacher
    help: "Fine-tune the transformer on SwDA. It resumes from its checkpoint; delete that to start afresh"
    script:
      - >-
        python -m spacy train configs/transformer.cfg -o training/swda-teacher --gpu-id ${vars.gpu_id}
        --paths.train corpus/swda/train.spacy+corpus/everyday/train.spacy --paths.dev corpus/swda/dev.spacy
        --paths.checkpoint training/swda-teacher/checkpoint.safetensors
        --components.dialogue_act_tagger.model.tok2vec.name ${vars.transformer}
      - "python -m scripts.score labels training/swda-teacher/model-last corpus/swda/dev.spacy corpus/swda/test.spacy"
    deps: [corpus/swda, corpus/everyday, configs/transformer.cfg]
    outputs: [training/swda-teacher/model-last]

  - name: conversation-distil
    help: "Let it label SwDA, and meetings without their own labels"
    script:
      - >-
        python -m scripts.distil corpus training/swda-teacher/model-last corpus/swda/train.spacy
        corpus/taught/swda.spacy --gold-weight 0.2 --gpu-id ${vars.gpu_id}
      - >-
        python -m scripts.distil corpus training/swda-teacher/model-last corpus/mrda-basic/train.spacy
        corpus/taught/mrda.spacy --first 600 --gpu-id ${vars.gpu_id}
      - >-
        python -m scripts.distil corpus training/swda-teacher/model-last corpus/ami/train.spacy
        corpus/taught/ami.spacy --first 150 --gpu-id ${vars.gpu_id}
    deps: [training/swda-teacher/model-last]
    outputs: [corpus/taught]

  - name: conversation-tagger
    help: "Train and bundle the conversation tagger"
    script:
      - >-
        python -m spacy train configs/conversation.cfg -o training/conversation --gpu-id ${vars.gpu_id}
        --paths.train corpus/taught+${vars.everyday}+${vars.everyday} --paths.dev corpus/swda/dev.spacy --paths.word_vectors ${vars.transformer}
      - "python -m scripts.bundle training/conversation/model-last ${vars.switchboard}/conversation/tagger --dev corpus/swda/dev.spacy"
    deps: [corpus/taught, configs/conversation.cfg]
    outputs: ["${vars.switchboard}/conversation/tagger"]

  - name: conversation-segmenter
    help: "Train and bundle its segmenter"
    script:
      - >-
        python -m spacy train configs/segmenter.cfg -o training/conversation-segmenter --gpu-id ${vars.gpu_id}
        --paths.train corpus/swda/train.spacy+corpus/swda-spoken/train.spacy+${vars.everyday}+${vars.everyday}
        --paths.dev corpus/swda/dev.spacy --paths.word_vectors ${vars.transformer}
      - "python -m scripts.bundle training/conversation-segmenter/model-last ${vars.switchboard}/conversation/segmenter --dev corpus/swda/dev.spacy"
    deps: [corpus/swda, corpus/swda-spoken, corpus/everyday, configs/segmenter.cfg]
    outputs: ["${vars.switchboard}/conversation/segmenter"]

  - name: conversation-live-tagger
    help: "Train and bundle the forward-only tagger"
    script:
      - >-
        python -m spacy train configs/conversation-live.cfg -o training/conversation-live --gpu-id ${vars.gpu_id}
        --paths.train corpus/taught+${vars.everyday}+${vars.everyday} --paths.dev corpus/swda/dev.spacy --paths.word_vectors ${vars.transformer}
      - "python -m scripts.bundle training/conversation-live/model-last ${vars.switchboard}/conversation-live/tagger --dev corpus/swda/dev.spacy"
    deps: [corpus/taught, configs/conversation-live.cfg]
    outputs: ["${vars.switchboard}/conversation-live/tagger"]

  - name: conversation-score
    help: "Print the figures of the conversation cards"
    script:
      - >-
        python -m scripts.score labels conversation corpus/swda/dev.spacy corpus/swda/test.spacy
        corpus/swda-spoken/dev.spacy corpus/everyday/dev.spacy --conditions 4 --raw
      - "python -m scripts.score labels conversation-live corpus/swda/dev.spacy corpus/swda/test.spacy"

  - name: meeting-teacher
    help: "Fine-tune the transformer on AMI"
    script:
      - >-
        python -m spacy train configs/transformer.cfg -o training/ami-teacher --gpu-id ${vars.gpu_id}
        --paths.train corpus/ami/train.spacy --paths.dev corpus/ami/dev.spacy --corpora.dev.limit 1
        --paths.checkpoint training/ami-teacher/checkpoint.safetensors
        --components.dialogue_act_tagger.model.tok2vec.name ${vars.transformer}
        --components.dialogue_act_tagger.model.tok2vec.frozen_layers 4
        --training.max_steps 1200
      - "python -m scripts.score labels training/ami-teacher/model-last corpus/ami/dev.spacy"
    deps: [corpus/ami, configs/transformer.cfg]
    outputs: [training/ami-teacher/model-last]

  - name: meeting-distil
    help: "Let it label AMI"
    script:
      - >-
        python -m scripts.distil corpus training/ami-teacher/model-last corpus/ami/train.spacy
        corpus/ami-taught.spacy --gold-weight 0.1 --temperature 2 --gpu-id ${vars.gpu_id}
    deps: [training/ami-teacher/model-last]
    outputs: [corpus/ami-taught.spacy]

  - name: meeting-tagger
    help: "Train and bundle the meeting tagger"
    script:
      - >-
        python -m spacy train configs/conversation.cfg -o training/meeting --gpu-id ${vars.gpu_id}
        --paths.train corpus/ami-taught.spacy --paths.dev corpus/ami/dev.spacy
        --paths.word_vectors ${vars.transformer} --training.max_steps 3500 --training.eval_frequency 3500
        --components.dialogue_act_tagger.model.dropout 0.25
      - "python -m scripts.bundle training/meeting/model-last ${vars.models}/meeting/tagger --dev corpus/ami/dev.spacy"
    deps: [corpus/ami-taught.spacy, configs/conversation.cfg]
    outputs: ["${vars.models}/meeting/tagger"]

  - name: meeting-segmenter
    help: "Train and bundle its segmenter"
    script:
      - >-
        python -m spacy train configs/segmenter.cfg -o training/meeting-segmenter --gpu-id ${vars.gpu_id}
        --paths.train corpus/ami/train.spacy --paths.dev corpus/ami/dev.spacy
        --paths.word_vectors ${vars.transformer} --training.max_steps 2000
        --components.utterance_segmenter.augmenter.lead_ins 0.0
        --components.utterance_segmenter.model.dropout 0.1 --initialize.after_init.tied false
      - "python -m scripts.bundle training/meeting-segmenter/model-last ${vars.models}/meeting/segmenter --dev corpus/ami/dev.spacy"
    deps: [corpus/ami, configs/segmenter.cfg]
    outputs: ["${vars.models}/meeting/segmenter"]

  - name: meeting-score
    help: "Print the figures of the meeting card"
    script:
      - "python -m scripts.score labels meeting corpus/ami/dev.spacy corpus/ami/test.spacy --conditions 4 --raw"

  - name: mrda-tagger
    help: "Train and score a tagger of one of MRDA's label sets"
    script:
      - >-
        python -m spacy train configs/conversation.cfg -o training/mrda-${vars.mrda_labels} --gpu-id ${vars.gpu_id}
        --paths.train corpus/mrda-${vars.mrda_labels}/train.spacy
        --paths.dev corpus/mrda-${vars.mrda_labels}/dev.spacy --training.max_steps 1000
      - "python -m scripts.score labels training/mrda-${vars.mrda_labels}/model-last corpus/mrda-${vars.mrda_labels}/dev.spacy"
    deps: ["corpus/mrda-${vars.mrda_labels}", configs/conversation.cfg]
    outputs: ["training/mrda-${vars.mrda_labels}/model-last"]

  - name: study
    help: "Train the paper's three models over several seeds, and report on its claim. It resumes"
    script:
      - >-
        python -m scripts.study run corpus/${vars.corpus} training/study/${vars.corpus} --seeds ${vars.seeds}
        --epochs ${vars.epochs} --jobs ${vars.jobs} --gpu-id ${vars.gpu_id}
    deps: ["corpus/${vars.corpus}"]
    no_skip: true

  - name: tune
    help: "Search the paper's ranges on dev, and write the best config. It resumes"
    script:
      - >-
        python -m scripts.tune configs/${vars.config}.cfg corpus/${vars.corpus} training/tune/${vars.config}.cfg
        --trials ${vars.trials} --epochs ${vars.epochs} --storage ${vars.storage} --gpu-id ${vars.gpu_id}
    deps: ["corpus/${vars.corpus}"]
    no_skip: true

  - name: benchmark
    help: "Time training and tagging beside the alternatives"
    script:
      - "python -m scripts.benchmark corpus/swda"
    deps: [corpus/swda]
    no_skip: true

  - name: benchmark-files
    help: "Time reading, writing and a second worker"
    script:
      - "python -m scripts.benchmark.files"

  - name: benchmark-own-labels
    help: "Compare posdar train with textcat and an SVM. The archives folder must hold dihana.zip and mrda.zip"
    script:
      - 'python -m scripts.benchmark.own_labels --archives "${vars.archives}"'
