"""The public functions, or verbs: each reads files, calls down, and writes files.

A verb's command takes its options from the signature, and its help from the docstring, so both are written for
either use. Each default is a literal, each parameter has an entry of its own in Args, and a sentence that holds only
for Python starts with "In Python". The arguments below need an entry in a verb only where it has more to say.

Args:
    play: Files or folders of play. In Python, also data frames and recordings.
    clones: The folder of clones. In Python, also what `clone` returns.
    model: A fitted model whose states to use, so that figures compare across calls.
    states: "auto", "none", "exact", "downsample", "trees", "vqvae" or "hsd".
    history: How many earlier steps belong to a state.
    code_space: HSD's K^B codes for each level above the base, such as "2^20" (the default) or "4^32,2^16".
    train_steps: Train HSD or a VQ-VAE for this many steps.
    train_minutes: Train HSD or a VQ-VAE for this long.
    device: "auto", "cpu", "cuda", "cuda:N" or "mps".
    divergence: Between two players' actions in one state: "w2", "w2-printed", "w1", "kl" or "mkl".
    weighting: Of the states in a distance: "expected" or "uniform".
    threshold: The least visits to a state on each side. By default 2, but 1 for the similarities.
    scheduler: Spread the work over the Dask cluster at this address. In Python, it may be a client.
    port: Where to listen for Unity. By default 5004 for the editor, and any free one for a build.
    behaviour: Which of Unity's agents to play.
    time_scale: How fast Unity runs. By default 1 for the editor, and 20 for a build.
    seconds: The time limit of a match.
    browser: Open the page.
    report: Write an `.html` page, or a `.pdf` or `.svg` figure.
    seed: The same seed gives the same result.
    force: Replace output that exists.
"""
