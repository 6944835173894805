"""The recipe of one system: its data, sub-words, model, training and search."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from scionmt.settings.base import (
    Count,
    Name,
    Positive,
    Real,
    Settings,
    Share,
    Unkeyed,
    Whole,
    listed,
    refusal,
)

DEFAULT_STEPS = 3000
# For a child of an OPUS-MT model, unless it names an optimiser. Muon would undo the parent.
FINE_TUNING = {"optimiser": "adam", "rate": 0.0005, "weight_decay": 0.0}
Tags = Literal["target", "both", "none"]


class Portion(Settings):
    """How much of a corpus is used. A bare number is its `size`; `all` is the whole."""

    size: Count | None = None
    """Pairs. Samples are seeded and nested: a smaller one lies within a larger."""
    weight: Positive = 1.0
    """How often a pair is seen in an epoch, or counted when sub-words are learnt."""

    @classmethod
    def spell_out(cls, value: Any) -> Any:
        if isinstance(value, dict | cls):
            return value
        return {} if value in ("all", None) else {"size": value}


def _portions(value: Any) -> Any:
    return value if isinstance(value, dict) else {str(name): "all" for name in listed(value)}


Mix = Annotated[dict[Name, Portion], BeforeValidator(_portions)]


class Segmentation(Settings):
    """How words are cut into pieces."""

    scheme: Literal["bpe", "unigram"] = "bpe"
    """Byte pair encoding as in subword-nmt, or SentencePiece's unigram model."""
    split_punctuation: bool = True
    """Reversibly tokenise before BPE, so that `word,` and `word` share their pieces."""
    lossless: bool = True
    """Spell unknown pieces in smaller ones, down to bytes. If false they become unknown, and
    SentencePiece normalises text and drops rare characters as it does by default."""


class Subwords(Segmentation):
    """The sub-word model and the vocabulary. Their size is the grid's `vocabularies`."""

    joint: bool = True
    """One model and vocabulary for both sides, or one for the source and one for the target."""
    text: Mix = {}
    """The corpora that the sub-word model learns from; by default the system's data."""
    counted: Mix = {}
    """The corpora whose pieces make up the vocabulary; by default the system's data."""
    min_count: Count = 1
    """Rarer pieces stay out of the vocabulary."""
    capped: bool = False
    """Cut the vocabulary, tags and all, to as many entries as there are merges."""
    temperature: Positive | None = None
    """Learn from each language in proportion to its sentences to the power 1/T. Over 1, small
    languages get more pieces."""


class Transformer(Settings):
    architecture: Literal["transformer"] = "transformer"
    encoder_layers: Count = 3
    decoder_layers: Count = 3
    width: Count = 256
    heads: Count = 4
    feedforward: Count = 1024
    activation: Literal["relu", "swish", "gelu"] = "relu"
    positions: Literal["opennmt", "marian"] = "opennmt"
    """Whose layout the sinusoids have."""
    norm: Literal["pre", "post"] = "pre"
    """Normalise before each block, and once after the last, or after each block."""
    norm_epsilon: Positive = 1e-5
    tying: Literal["all", "target", "none"] = "all"
    """Share one matrix among both embeddings and the output layer, the last two, or none."""
    init: Literal["quiet", "glorot"] = "quiet"
    """Glorot uniform matrices. `quiet` has small embeddings and starts each block's output at
    zero, which learns faster."""
    dropout: Share = 0.1
    """On the input and on each block's output."""
    attention_dropout: Share = 0.0
    feedforward_dropout: Share = 0.0

    @model_validator(mode="after")
    def _divisible(self) -> Self:
        if self.width % self.heads or self.width % 2 or self.width < 4:
            raise refusal(
                "width", f"should be even, at least 4, and divide into {self.heads} heads"
            )
        return self


class Gru(Settings):
    """A bidirectional GRU encoder and a conditional GRU decoder with attention."""

    architecture: Literal["gru"] = "gru"
    embedding: Count = 400
    hidden: Count = 800
    """Of the decoder, and of each direction of the encoder."""
    attention: Count | None = None
    """The attention's inner size; by default twice `hidden`."""
    encoder_layers: Count = 1
    tying: Literal["all", "target", "none"] = "none"
    """As for the Transformer."""
    dropout: Share = 0.3
    """On the source embeddings, the encoder's output and the decoder's output."""


def _architecture(value: Any) -> str:
    if isinstance(value, dict):
        return str(value.get("architecture") or "transformer")
    return getattr(value, "architecture", "transformer")


Model = Annotated[
    Annotated[Transformer, Tag("transformer")] | Annotated[Gru, Tag("gru")],
    Discriminator(_architecture),
]


class Training(Settings):
    """Training ends at the first of `steps`, `tokens` and `epochs`; without any, at 3,000 steps."""

    steps: Count | None = None
    """Updates."""
    tokens: Count | None = None
    """Tokens, counted as for `batch_tokens`."""
    epochs: Count | None = None
    """Passes over the data."""
    batch_tokens: Count = 2048
    """The mean size of a batch, counting each pair's longer side and no padding."""
    batch_sentences: Count | None = None
    """Size batches in pairs instead."""
    accumulate: Count = 1
    """Batches an update."""
    min_pieces: Count = 1
    """Pairs with a shorter side are left out."""
    max_pieces: Count = 200
    """Pairs with a longer side are left out."""
    temperature: Positive | None = None
    """Draw each direction in proportion to its pairs to the power 1/T."""
    sampling: Share | None = None
    """Sub-word sampling: the chance that a piece is cut into two others, and each of those again.
    Like BPE-dropout it undoes merges, anew in each batch. It also serves SentencePiece."""
    prior: bool = True
    """Start the output bias at the logarithm of each piece's frequency."""
    optimiser: Literal["muon", "adam", "lazy_adam"] = "muon"
    """Muon trains the hidden matrices and leaves the rest to Adam. Lazy Adam updates only the
    embedding rows that occur in the update."""
    rate: Positive | None = None
    """The peak learning rate; by default 0.004 for Muon and 0.001 for Adam."""
    embedding_rate: Positive | None = None
    """The embeddings' and the output layer's rate as a multiple of `rate`; by default 2 with Muon,
    else 1."""
    betas: tuple[Share, Share] = (0.9, 0.98)
    """Adam's."""
    weight_decay: Real = 0.2
    """Decoupled, on matrices."""
    clip: Real = 0.0
    """The largest gradient norm; 0 for no limit."""
    schedule: Literal["linear", "inverse_sqrt", "constant"] = "linear"
    """What the rate does after warm-up. `linear` falls to zero at the end of the budget."""
    warmup: Whole | None = None
    """Steps of linear warm-up; by default a tenth of the budget, at most 4,000."""
    smoothing: Share = 0.1
    """Label smoothing."""
    smoothing_over: Literal["all", "wrong"] = "all"
    """The pieces that share the smoothed mass."""
    validate_every: Count | Literal["epoch"] | None = None
    """Steps between validations; by default a tenth of the budget, at most 2,000."""
    by_accuracy: bool = True
    """Judge checkpoints by the share of dev pieces that they predict, and not by dev loss. On a
    small corpus the loss turns upward long before translations stop getting better."""
    patience: Whole = 5
    """Stop after this many validations without a better checkpoint; 0 never stops early."""
    average: Count = 3
    """Average the last checkpoints. The result is kept if it beats the best one."""
    score_last: Whole = 0
    """Score this many last checkpoints, unaveraged, in place of the final model."""
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    """Of matrix products. `auto` is bfloat16 where it is native, float16 on older GPUs with tensor
    cores, and else float32."""
    save_seconds: Annotated[Real | None, Unkeyed] = None
    """Between saves of the whole state. By default 50 times as long as a save takes, but from 15
    to 180."""

    @property
    def peak_rate(self) -> float:
        return self.rate or (0.004 if self.optimiser == "muon" else 0.001)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_pieces > self.max_pieces:
            raise refusal("min_pieces", f"is over max_pieces, {self.max_pieces}")
        return self


class Search(Settings):
    beam: Count = 4
    length_penalty: Real = 1.0
    """Log-probability is divided by length to this power."""
    max_pieces: Count | None = None
    """The longest translation; by default twice the source plus 10."""
    split_long: bool = True
    """Translate in parts a line that is longer than any in the training data."""
    verbatim: bool = False
    """Mend placeholders and URLs, as `scionmt translate` does. Off, scores are the model's own."""
    decoder: Literal["torch", "ctranslate2"] = "torch"
    """CTranslate2 runs Transformers only, on the CPU."""
    precision: Literal["float32", "int8"] = "float32"
    """`int8` needs the decoder `ctranslate2`."""

    @model_validator(mode="after")
    def _supported(self) -> Self:
        if self.precision == "int8" and self.decoder != "ctranslate2":
            raise refusal("precision", "int8 needs `decoder: ctranslate2`")
        return self


class Recipe(Settings):
    """All that defines a system, apart from the grid's axes."""

    data: Mix = {}
    """Corpora to train on: a list of names, or a mapping from name to size."""
    back_translation: Mix = {}
    """Text to back-translate: names from `monolingual`, or corpora that share one language with
    `data`. The system is first trained without it, to translate it. Parents ignore this."""
    scored_on: Annotated[tuple[Name, ...], BeforeValidator(listed)] = ()
    """Corpora whose dev and test sets are translated; by default those in `data`."""
    directions: Literal["both", "forward", "reverse"] = "both"
    """Which way each corpus is used, going by the order of its `languages`."""
    tags: Tags = "target"
    """The language tags put before each source sentence."""
    subwords: Subwords = Field(default_factory=Subwords)
    model: Model = Field(default_factory=Transformer)
    training: Training = Field(default_factory=Training)
    search: Search = Field(default_factory=Search)
    threads: Annotated[Count | None, Unkeyed] = None
    """For training. By default small models share the cores and large ones take them all."""
    processes: Annotated[Count | None, Unkeyed] = None
    """How many share one training on each node, each with its own GPU if there are any."""
    nodes: Annotated[Count | None, Unkeyed] = None
    """How many Slurm nodes share one training."""


class Method(Settings):
    """How a child takes over from its parent."""

    vocabulary: Literal["child", "joint", "parent", "grown"] = "child"
    """The child's own vocabulary; one for both that is fixed before the parent trains; the
    parent's with its sub-word model; or the parent's grown by the child's pieces."""
    new_rows: Literal["random", "zeros", "mean", "aligned"] = "random"
    """The first values for pieces that the parent lacks. `mean` averages the parent's pieces that
    spell them. `aligned` averages those that they translate in the child's corpus; it needs joint
    sub-words, and without them is `mean`."""
    rate: Annotated[Positive | None, Unkeyed] = None  # it is keyed in the child's `training`
    """The child's learning rate as a multiple of its recipe's, which the baseline keeps."""
    optimiser: Literal["fresh", "inherit"] = "fresh"
    """Whether the optimiser's moments carry over. Those of new rows start at zero."""
    schedule: Literal["restart", "continue"] = "restart"
    """Whether the learning rate's step counter carries over."""


DEFAULT_METHOD = "graft"
BUILT_IN_METHODS: dict[str, dict[str, Any]] = {
    "dynamic": {},
    "trivial": {"vocabulary": "joint"},
    "kept": {"vocabulary": "parent"},
    "grown": {"vocabulary": "grown"},
    "mean": {"new_rows": "mean"},
    "aligned": {"new_rows": "aligned"},
    "graft": {"new_rows": "aligned", "rate": 0.375},
}
