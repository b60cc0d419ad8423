"""How good a model is, and what is wrong with its data.

Shared:    metrics, uncertainty, crossvalidation, copies, recording
evaluate:  review, which fills in a comparison and a sample of mistakes; report/ shows them
audit:     audit, giveaways
tune:      tuning/
train:     validation, giveaways
"""
