"""A presenter for each result, in a module named after the result. `base.Presenter` says what one holds."""
