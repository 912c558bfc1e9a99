"""Small GGUF files with chosen metadata."""

import gguf
import numpy


def write_gguf(path, architecture="llama", template=True, tensors=("token_embd.weight",), **metadata):
    """In a key, __ stands for a dot, and a leading a__ for the architecture."""
    writer = gguf.GGUFWriter(path, architecture)
    if template:
        writer.add_chat_template("{{ messages }}")
    for key, value in metadata.items():
        name = (architecture + key[1:] if key.startswith("a__") else key).replace("__", ".")
        writer.add_key_value(name, value, gguf.GGUFValueType.get_type(value))
    for name in tensors:
        writer.add_tensor(name, numpy.zeros((64, 64), dtype=numpy.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
