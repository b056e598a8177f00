//! Runs the network on one text at a time.

use std::path::Path;
use std::sync::Arc;

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, op_registry};

use crate::files::{self, ModelError, VOCABULARY, WEIGHTS};
use crate::tokenizer::Tokenizer;

/// The model's own limit, about 180 words. The rest of a longer text is not read.
const MAX_TOKENS: usize = 256;
/// More than enough for that many tokens.
const MAX_BYTES: usize = 4 << 10;

pub struct Encoder {
    network: Model,
    tokenizer: Tokenizer,
    thread: Arc<ThreadPool>,
}

impl Encoder {
    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        files::check(folder)?;
        let path = folder.join(VOCABULARY.path);
        let tokenizer = (std::fs::read(&path))
            .and_then(|json| Ok(serde_json::from_slice(&json)?))
            .map_err(|cause| ModelError::unreadable(path, cause))?;
        // Naming the operators keeps the others out of the binary.
        #[rustfmt::skip]
        let operators = op_registry!(
            Add, Cast, Concat, DequantizeLinear, Div, DynamicQuantizeLinear, Erf, Gather, MatMul,
            MatMulInteger, Mul, Pow, ReduceMean, Reshape, Shape, Slice, Softmax, Sqrt, Sub,
            Transpose, Unsqueeze
        );
        let path = folder.join(WEIGHTS.path);
        let network = (ModelOptions::with_ops(operators).load_file(&path))
            .map_err(|cause| ModelError::unreadable(path, cause))?;
        Ok(Self { network, tokenizer, thread: ThreadPool::with_num_threads(1).into() })
    }

    /// The sum of the vectors of the text's tokens, of which only the direction has a meaning.
    /// `None` unless the text is English, since all other text looks alike to this model.
    pub fn encode(&self, text: &str) -> Result<Option<Vec<f32>>, ModelError> {
        let text = text.trim_start();
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        if !self.tokenizer.knows_language(text) {
            return Ok(None);
        }
        let tokens = self.tokenizer.tokens(text, MAX_TOKENS);
        self.run(tokens).map(Some).map_err(|cause| ModelError::Failed(cause.to_string()))
    }

    fn run(&self, tokens: Vec<i32>) -> Result<Vec<f32>, Box<dyn std::error::Error>> {
        let count = tokens.len();
        let mut inputs = Vec::new();
        for (name, values) in [
            ("input_ids", tokens),
            ("attention_mask", vec![1; count]),
            ("token_type_ids", vec![0; count]),
        ] {
            inputs
                .push((self.network.node_id(name)?, Value::from_shape([1, count], values)?.into()));
        }
        let output = self.network.node_id("last_hidden_state")?;
        let options = RunOptions::default().with_thread_pool(Some(self.thread.clone()));
        let [states] = self.network.run_n(inputs, [output], Some(options))?;
        let ([_, _, width], states) = states.into_shape_vec::<f32, 3>()?;
        let mut sum = vec![0.0; width];
        for token in states.chunks_exact(width) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        Ok(sum)
    }
}
