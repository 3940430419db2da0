"""What every prompt about an object class must hold."""


def check_prompt(prompt: str) -> None:
    if "{object}" not in prompt:
        raise ValueError("prompt lacks {object}, so all classes would get the same text")
