# shellcheck shell=bash
# The recall peer, mcp-memory-service, and the model that it would otherwise download by itself.

# The system's Python may be built without SQLite extensions, which the peer needs.
need_conda recall-python python=3.12
PATH=$TOOLS/recall-python/bin:$PATH need_python peer-recall 'mcp-memory-service[sqlite]==12.4.0' tokenizers==0.23.3

download_peer_model() {
    local file
    for file in onnx/model.onnx tokenizer.json; do
        curl -fsSL --create-dirs -o "$TOOLS/peer-model/${file##*/}" "$1/$file" || return
    done
}
peer_model=Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9
install_once peer-model "$peer_model" download_peer_model "${HF_ENDPOINT:-https://huggingface.co}/$peer_model"
