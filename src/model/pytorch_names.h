/* What PyTorch calls our keys and their values. Either name may be written; ours is the one that is
 * stored and shown. */
#ifndef CX_MODEL_PYTORCH_NAMES_H
#define CX_MODEL_PYTORCH_NAMES_H

/* These two translate one of PyTorch's names, and return any other text as it is. */
const char *pytorch_key_as_ours(const char *name);
/* `lower` is in lower case. It may begin with "torch.", as in torch.float16. */
const char *pytorch_value_as_ours(const char *key, const char *lower);

/* PyTorch's name for the key, or else NULL. */
const char *pytorch_key_of(const char *ours);
/* The other names of a key and of its values, as sentences. Empty if it has none. */
const char *pytorch_names_describe(const char *key);

#endif
