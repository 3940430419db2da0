base: paired
