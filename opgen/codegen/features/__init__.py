"""What `--with` adds to a curve's code: the parts that protocols need beyond k*P."""
