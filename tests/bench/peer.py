"""Run by the Python of semble's own environment.

peer.py search ROOT      answers a JSON list of queries on standard input
peer.py model FOLDER     writes a stand-in for semble's model, for machines that cannot download it
"""

import json
import sys
from pathlib import Path

ENCODER = "Xenova/all-MiniLM-L6-v2"
WIDTH, BATCH, SMOOTHING = 256, 512, 1e-4


def search(root):
    from semble import SembleIndex

    index = SembleIndex.from_path(Path(root))

    def place(chunk):
        return {"path": chunk.file_path, "start_line": chunk.start_line, "end_line": chunk.end_line}

    queries = json.load(sys.stdin)
    json.dump([[place(hit.chunk) for hit in index.search(one, top_k=10)] for one in queries], sys.stdout)


def model(folder):
    """By Model2Vec's recipe: each token embedded alone, then PCA, then less weight for the common ones.

    It is as wide as semble's own, so times hold. It has no training on code, so quality is a floor.
    """
    import numpy as np
    from huggingface_hub import hf_hub_download
    from model2vec import StaticModel
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    session = InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"))
    opening, closing = tokenizer.encode("").ids
    sentences = np.array([[opening, token, closing] for token in range(tokenizer.get_vocab_size())])
    parts = []
    for start in range(0, len(sentences), BATCH):
        ids = sentences[start : start + BATCH]
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        parts.append(session.run(None, inputs)[0].mean(axis=1))
    table = np.vstack(parts)
    table -= table.mean(axis=0)
    _, axes = np.linalg.eigh(table.T @ table)
    # Tokens are numbered roughly by frequency, which Zipf's law then estimates.
    frequency = 1 / (np.arange(len(table)) + 2)
    weight = SMOOTHING / (SMOOTHING + frequency / frequency.sum())
    vectors = table @ axes[:, -WIDTH:] * weight[:, np.newaxis]
    StaticModel(vectors.astype("float16"), tokenizer, normalize=True).save_pretrained(folder)


if __name__ == "__main__":
    {"search": search, "model": model}[sys.argv[1]](sys.argv[2])
