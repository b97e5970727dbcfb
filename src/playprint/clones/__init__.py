"""Bots that play like the people in a recording, made by behavioural cloning. Only training needs torch.

encoding/   observations, frames and actions as a network's inputs and targets
methods/    each method's network and training loop
runtime/    a trained clone, evaluated on recorded steps or playing
exports/    a clone as a file that runs without Python
"""
