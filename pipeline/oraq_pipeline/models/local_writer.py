"""Descriptions from a small language model on this machine."""

import torch
import transformers

from oraq_data.errors import OraqError
from oraq_pipeline.build import Build
from oraq_pipeline.cache import fingerprint
from oraq_pipeline.models.device import device, fast_dtype

MAX_TOKENS = 24


class LocalWriter:
    """A model this small cannot keep to a list, so it finishes one sentence many times over."""

    def __init__(self, build: Build) -> None:
        settings = build.settings["descriptions"]
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(settings.model_name)
            self.model = transformers.AutoModelForCausalLM.from_pretrained(
                settings.model_name, dtype=fast_dtype()
            ).to(device())
        except (OSError, ValueError) as error:
            raise OraqError(
                f"The language model {settings.model_name} could not be loaded: {error}\nCheck "
                f"the connection, or set {build.setting('descriptions.model')} to its folder."
            ) from None
        self.tries = 2 * settings.count

    @torch.inference_mode()
    def ask(self, prompt: str, opening: str, attempt: int) -> list[str]:
        chat = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], tokenize=False, add_generation_prompt=True
        )
        tokens = self.tokenizer(f"{chat}1. {opening}", return_tensors="pt").input_ids.to(device())
        # The prompt is read once, for all of the tries.
        read = self.model(tokens[:, :-1], logits_to_keep=1).cache
        read.batch_repeat_interleave(self.tries)
        tokens = tokens.expand(self.tries, -1)
        torch.manual_seed(int(fingerprint(prompt, attempt)[:8], 16))
        written = self.model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            cache=read,
            do_sample=True,
            top_k=40,
            temperature=0.8,
            max_new_tokens=MAX_TOKENS,
        )
        endings = self.tokenizer.batch_decode(
            written[:, tokens.shape[1] :], skip_special_tokens=True
        )
        sentences = [ending.split("\n")[0].partition(".") for ending in endings]
        return [f"{opening}{words}." for words, stop, _ in sentences if stop]
