"""The pretrained models behind the priors. Each imports its heavy library only when used."""
