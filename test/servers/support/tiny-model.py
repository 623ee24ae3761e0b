"""Usage: tiny-model.py FILE REPLY. Writes a model of one layer that gives this reply to every prompt."""
import sys

import gguf
import numpy as np

path, reply = sys.argv[1:]
WIDTH = 32
END = 2
tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), reply.replace(" ", "\u2581")]
kinds = [gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, *[gguf.TokenType.BYTE] * 256, gguf.TokenType.NORMAL]
REPLY = len(tokens) - 1

writer = gguf.GGUFWriter(path, "llama")
writer.add_context_length(65536)
writer.add_embedding_length(WIDTH)
writer.add_feed_forward_length(WIDTH)
writer.add_block_count(1)
writer.add_head_count(1)
writer.add_head_count_kv(1)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_tokenizer_model("llama")
writer.add_token_list(tokens)
writer.add_token_types(kinds)
writer.add_token_scores([0.0] * len(tokens))
writer.add_bos_token_id(1)
writer.add_eos_token_id(END)

# The layer adds nothing, so each token depends on the last alone: the reply follows any token, and the end follows it.
embedding = np.zeros((len(tokens), WIDTH), np.float32)
output = np.zeros_like(embedding)
embedding[:REPLY, 0] = embedding[REPLY, 1] = 1
output[REPLY, 0] = output[END, 1] = 10
writer.add_tensor("token_embd.weight", embedding)
writer.add_tensor("output.weight", output)
for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]:
    writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
for name in ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]:
    writer.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
