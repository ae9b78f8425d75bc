#include "util/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "util/half.h"
#include "util/mem.h"
#include "util/path.h"

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = 6, LONGEST_HEADER = 65535, MOST_VALUES = 1 << 30 };

struct header {
    struct dims shape;
    size_t item_bytes;
    bool big_endian;
    bool fortran_order;
};

static int refuse(struct error *err, const char *path, const char *why, const char *hint)
{
    error_describe(err, (struct where){0}, "%s %s", path, why);
    return error_hinted(err, CX_EINPUT, "%s", hint);
}

static int refuse_damaged(struct error *err, const char *path)
{
    return refuse(err, path, "has a damaged header", "write it again with numpy.save");
}

static uint64_t read_unsigned(const unsigned char *bytes, size_t count, bool big_endian)
{
    uint64_t value = 0;

    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[big_endian ? i : count - 1 - i];
    return value;
}

/* Where the value of `key` starts in the header's Python dictionary. */
static const char *dictionary_value(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    const char *colon = found ? strchr(found, ':') : NULL;

    return colon ? colon + 1 + strspn(colon + 1, " ") : NULL;
}

static int parse_header(const char *text, const char *path, struct header *header,
                        struct error *err)
{
    const char *type = dictionary_value(text, "descr");
    const char *order = dictionary_value(text, "fortran_order");
    const char *at = dictionary_value(text, "shape");

    if (!type || !*type || !order || !at || *at++ != '(')
        return refuse_damaged(err, path);
    type = text_slice(type + 1, strcspn(type + 1, "'\""));
    if (strlen(type) != 3 || !strchr("<>=", type[0]) || type[1] != 'f' || !strchr("248", type[2]))
        return refuse(err, path, text_format("holds the type '%s', not f2, f4 or f8", type),
                      "convert it first: array.astype('float32')");
    header->item_bytes = (size_t)(type[2] - '0');
    header->big_endian = type[0] == '>';
    header->fortran_order = text_starts_with(order, "True");
    header->shape.count = 0;
    while (isdigit((unsigned char)*(at += strspn(at, " ,L")))) {
        char *end;

        if (header->shape.count == DIMS_MAX)
            return refuse(err, path, "has more than 5 dimensions", "a 3D layer has 5: NxCxDxHxW");
        header->shape.at[header->shape.count++] = strtoimax(at, &end, 10);
        at = end;
    }
    return *at == ')' ? CX_OK : refuse_damaged(err, path);
}

static int read_header(FILE *file, const char *path, struct header *header, struct error *err)
{
    unsigned char lead[MAGIC_BYTES + 2], size[4];
    char text[LONGEST_HEADER + 1];
    struct stat status;

    if (fread(lead, sizeof lead, 1, file) != 1 || memcmp(lead, MAGIC, MAGIC_BYTES) != 0)
        return refuse(err, path, "is not a .npy file",
                      "write one array with numpy.save; an .npz archive or a pickle will not do");
    size_t size_bytes = lead[MAGIC_BYTES] == 1 ? 2 : 4;
    if (fread(size, size_bytes, 1, file) != 1)
        return refuse_damaged(err, path);
    size_t length = read_unsigned(size, size_bytes, false);
    if (length > LONGEST_HEADER || fread(text, 1, length, file) != length)
        return refuse_damaged(err, path);
    text[length] = '\0';
    TRY(parse_header(text, path, header, err));

    double promised = dims_product(&header->shape) * (double)header->item_bytes;
    if (dims_product(&header->shape) > MOST_VALUES)
        return refuse(err, path, "has more values than the limit of 2^30", "time a smaller batch");
    if (fstat(fileno(file), &status) != 0 || (double)(status.st_size - ftello(file)) < promised)
        return refuse(err, path, "is cut short",
                      "copy it again, or write it again with numpy.save");
    return CX_OK;
}

static float decode_item(const unsigned char *bytes, const struct header *header)
{
    uint64_t bits = read_unsigned(bytes, header->item_bytes, header->big_endian);
    double wide;

    if (header->item_bytes == 2)
        return f16_to_float((uint16_t)bits);
    if (header->item_bytes == 4)
        return float_from_bits((uint32_t)bits);
    memcpy(&wide, &bits, sizeof wide);
    return (float)wide;
}

static size_t position_in_c_order(size_t position, const struct header *header)
{
    size_t target = 0;

    if (!header->fortran_order)
        return position;
    for (int i = 0; i < header->shape.count; i++) {
        size_t size = (size_t)header->shape.at[i];

        target = target * size + position % size;
        position /= size;
    }
    return target;
}

static int read_values(FILE *file, const char *path, const struct header *header, float *values,
                       struct error *err)
{
    size_t count = (size_t)dims_product(&header->shape);
    unsigned char item[8];

    for (size_t i = 0; i < count; i++) {
        if (fread_unlocked(item, header->item_bytes, 1, file) != 1)
            return refuse(err, path, "is cut short", "copy it again");
        float value = decode_item(item, header);
        if (!isfinite(value))
            return refuse(err, path, "holds a NaN or an infinity, so no output could be checked",
                          "replace them first: numpy.nan_to_num(array)");
        values[position_in_c_order(i, header)] = value;
    }
    return CX_OK;
}

int npy_read(const char *path, struct dims *shape, float **values, struct error *err)
{
    FILE *file = fopen(path, "rbe");
    struct header header = {0};

    if (!file)
        return refuse(err, path, text_format("cannot be opened: %s", strerror(errno)),
                      "paths are relative to the experiment file");
    int rc = read_header(file, path, &header, err);
    *shape = header.shape;
    if (rc == CX_OK && values) {
        *values = calloc((size_t)dims_product(shape) + 1, sizeof **values);
        rc = *values ? read_values(file, path, &header, *values, err)
                     : refuse(err, path, "does not fit in memory", "time a smaller batch");
        if (rc != CX_OK) {
            free(*values);
            *values = NULL;
        }
    }
    fclose(file);
    return rc;
}

int npy_write(const char *path, const struct dims *shape, const float *values, struct error *err)
{
    struct buffer text = {0};
    struct new_file file;

    TRY(new_file_open(&file, path, err));
    buffer_printf(&text, "{'descr': '%cf4', 'fortran_order': False, 'shape': (",
                  __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<');
    for (int i = 0; i < shape->count; i++)
        buffer_printf(&text, "%s%" PRId64, i ? ", " : "", shape->at[i]);
    buffer_printf(&text, "%s), }", shape->count == 1 ? "," : "");
    /* The format pads the whole header to a multiple of 64 bytes. */
    buffer_printf(&text, "%*s\n", (int)(63 - (MAGIC_BYTES + 4 + text.length) % 64), "");
    fprintf(file.stream, "%s%c%c%c%c%s", MAGIC, 1, 0, (int)(text.length & 0xff),
            (int)(text.length >> 8), text.data);
    free(text.data);
    fwrite(values, sizeof *values, (size_t)dims_product(shape), file.stream);
    return new_file_commit(&file, err);
}
