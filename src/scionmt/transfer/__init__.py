"""A parent model and a child's vocabulary give the child's first weights."""
