"""What joins the parts: fitted models, comparison, identification and their results."""
