"""Sub-word models, vocabularies and token ids.

A piece is the text that it stands for, spaces included: BPE's `the` and `th@@` are "the " and "th",
and SentencePiece's `▁the` is " the". So pieces are joined by putting them end to end, and no marker
can be mistaken for text. A name with a space inside it, such as "<to en>", is no piece of any text.
"""
