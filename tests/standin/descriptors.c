/* Passes descriptors on to the real cuDNN, with a device profile in place of the handle. */
#include <dlfcn.h>

#include "standin/records.h"
#include "util/mem.h"

static struct record **records;
static size_t record_count;
/* cuDNN calls its own entry points, and those calls are none of our business. */
static int inside;

static cudnnStatus_t real_status;

static cudnnStatus_t returned(cudnnStatus_t status)
{
    inside--;
    return real_status = status;
}

#define REAL(function, ...)                                                                        \
    (inside++, returned(((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))(__VA_ARGS__)))

struct record *record_of(cudnnBackendDescriptor_t descriptor)
{
    for (size_t i = record_count; i-- > 0;)
        if (records[i]->descriptor == descriptor)
            return records[i];
    violation(RULE_LIFETIMES, "a descriptor that is not alive");
}

static cudnnStatus_t set_device(cudnnBackendDescriptor_t descriptor,
                                cudnnBackendAttributeName_t name)
{
    static cudnnBackendDescriptor_t device;
    static const struct profile *described;
    const struct profile *p = standin_profile();
    char json[1024];

    if (p != described) {
        described = p;
        snprintf(
            json, sizeof json,
            "{\"deviceName\":\"%s\",\"deviceVer\":%d,\"driverVer\":13000,\"cudaDeviceId\":0,"
            "\"pciDeviceId\":0,"
            "\"isTccDriver\":0,\"supportCoopLaunch\":1,\"multiProcessorCount\":%d,\"warpSize\":32,"
            "\"maxCtasPerSM\":%d,"
            "\"maxThreadsPerBlock\":1024,\"maxThreadsPerSM\":%d,\"maxGridSize\":[2147483647,65535,"
            "65535],"
            "\"maxBlockSize\":[1024,1024,64],\"regsPerBlock\":65536,\"maxRegistersPerSM\":65536,"
            "\"maxSharedMemoryPerBlock\":49152,\"maxSharedMemoryPerBlockOptin\":%d,"
            "\"reservedSharedMemoryPerBlock\":1024,"
            "\"l2CacheSize\":%d,\"totalGlobalMem\":%zu,\"smClockRateKHz\":1500000,"
            "\"memClockRateKHz\":2500000}",
            p->name, p->version, p->multiprocessors, p->blocks_per_sm, p->threads_per_sm,
            p->shared_bytes, p->l2_bytes, p->memory_bytes);
        REAL(cudnnBackendCreateDescriptor, CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &device);
        REAL(cudnnBackendSetAttribute, device, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
             CUDNN_TYPE_CHAR, (int64_t)strlen(json), json);
        REAL(cudnnBackendFinalize, device);
    }
    return REAL(cudnnBackendSetAttribute, descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                &device);
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t descriptorType,
                                           cudnnBackendDescriptor_t *descriptor)
{
    if (!inside && fails(__func__))
        return CUDNN_STATUS_INTERNAL_ERROR;
    if (REAL(cudnnBackendCreateDescriptor, descriptorType, descriptor) != CUDNN_STATUS_SUCCESS ||
        inside)
        return real_status;
    records = mem_resize(records, record_count + 1, sizeof *records);
    records[record_count] = NEW(struct record, 1);
    *records[record_count++] = (struct record){*descriptor, descriptorType};
    count_objects(1);
    if (descriptorType == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
        return set_device(*descriptor, CUDNN_ATTR_ENGINEHEUR_DEVICEPROP);
    return descriptorType == CUDNN_BACKEND_ENGINE_DESCRIPTOR
               ? set_device(*descriptor, CUDNN_ATTR_ENGINE_DEVICEPROP)
               : real_status;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor)
{
    if (!inside) {
        struct record *record = record_of(descriptor);
        size_t at = record_count - 1;

        while (records[at] != record)
            at--;
        records[at] = records[--record_count];
        queue_forget_code(record);
        free(record);
        count_objects(-1);
    }
    return REAL(cudnnBackendDestroyDescriptor, descriptor);
}

static struct dims dims_from(int64_t count, const void *values)
{
    struct dims dims = {(int)MIN(count, DIMS_MAX)};

    memcpy(dims.at, values, (size_t)dims.count * sizeof dims.at[0]);
    return dims;
}

static void note_value(struct record *record, cudnnBackendAttributeName_t name, int64_t count,
                       const void *values)
{
    struct window *window = &record->description.window;
    const struct {
        cudnnBackendAttributeName_t name;
        struct dims *dims;
        void *values;
        size_t size;
    } places[] = {
        {CUDNN_ATTR_TENSOR_DIMENSIONS, &record->tensor.shape},
        {CUDNN_ATTR_TENSOR_STRIDES, &record->tensor.strides},
        {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, &window->padding},
        {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, &window->padding_end},
        {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, &window->stride},
        {CUDNN_ATTR_CONVOLUTION_DILATIONS, &window->dilation},
        {CUDNN_ATTR_TENSOR_DATA_TYPE, NULL, &record->tensor.type, sizeof(cudnnDataType_t)},
        {CUDNN_ATTR_TENSOR_UNIQUE_ID, NULL, &record->tensor.uid, sizeof(int64_t)},
        {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, NULL, &record->tensor.alignment, sizeof(int64_t)},
        {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, NULL, record->uids, sizeof(int64_t)},
        {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, NULL, record->pointers, sizeof(void *)},
        {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, NULL, &record->workspace, sizeof(void *)},
        {CUDNN_ATTR_ENGINE_GLOBAL_INDEX, NULL, &record->description.engine, sizeof(int64_t)},
    };

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (places[i].name == name && places[i].dims)
            *places[i].dims = dims_from(count, values);
        else if (places[i].name == name && places[i].values)
            memcpy(places[i].values, values, (size_t)count * places[i].size);
    }
    if (name == CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS)
        record->uid_count = count;
}

#define TENSOR(name, direction, role)                                                              \
    {                                                                                              \
        CUDNN_ATTR_OPERATION_##name, DIRECTION_##direction, ROLE_##role                            \
    }

static void note_reference(struct record *record, cudnnBackendAttributeName_t name, int64_t count,
                           const cudnnBackendDescriptor_t *values)
{
    static const struct {
        cudnnBackendAttributeName_t name;
        enum direction direction;
        enum role role;
    } tensors[] = {
        TENSOR(CONVOLUTION_FORWARD_X, FORWARD, INPUT),
        TENSOR(CONVOLUTION_FORWARD_W, FORWARD, WEIGHTS),
        TENSOR(CONVOLUTION_FORWARD_Y, FORWARD, OUTPUT),
        TENSOR(CONVOLUTION_BWD_DATA_DX, BACKWARD_DATA, INPUT),
        TENSOR(CONVOLUTION_BWD_DATA_W, BACKWARD_DATA, WEIGHTS),
        TENSOR(CONVOLUTION_BWD_DATA_DY, BACKWARD_DATA, OUTPUT),
        TENSOR(CONVOLUTION_BWD_FILTER_X, BACKWARD_WEIGHTS, INPUT),
        TENSOR(CONVOLUTION_BWD_FILTER_DW, BACKWARD_WEIGHTS, WEIGHTS),
        TENSOR(CONVOLUTION_BWD_FILTER_DY, BACKWARD_WEIGHTS, OUTPUT),
        TENSOR(POINTWISE_BDESC, FORWARD, BIAS),
        TENSOR(POINTWISE_YDESC, FORWARD, OUTPUT),
    };
    const struct record *first = record_of(values[0]);
    struct description *own = &record->description;

    for (size_t i = 0; i < COUNT_OF(tensors); i++) {
        if (tensors[i].name == name) {
            own->tensors[tensors[i].role] = first->tensor;
            own->direction = tensors[i].direction;
        }
    }
    if (first->type == CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
        own->window = first->description.window;
    else if (first->description.tensors[ROLE_INPUT].shape.count)
        *own = first->description;
    for (enum role role = ROLE_BIAS;
         name == CUDNN_ATTR_OPERATIONGRAPH_OPS && count == 2 && role < ROLE_COUNT; role++)
        own->tensors[role] = record_of(values[1])->description.tensors[role];
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t elementCount, const void *arrayOfElements)
{
    if (inside)
        return REAL(cudnnBackendSetAttribute, descriptor, attributeName, attributeType,
                    elementCount, arrayOfElements);
    if (fails(__func__))
        return CUDNN_STATUS_INTERNAL_ERROR;
    struct record *record = record_of(descriptor);
    if (attributeType == CUDNN_TYPE_HANDLE) {
        handle_require_live(*(const cudnnHandle_t *)arrayOfElements);
        record->has_handle = true;
        return attributeName == CUDNN_ATTR_EXECUTION_PLAN_HANDLE
                   ? set_device(descriptor, CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP)
                   : CUDNN_STATUS_SUCCESS;
    }
    /* The imitation computes only this, though cuDNN would accept other values. */
    if ((attributeName == CUDNN_ATTR_CONVOLUTION_COMP_TYPE &&
         *(const cudnnDataType_t *)arrayOfElements != CUDNN_DATA_FLOAT) ||
        (attributeName == CUDNN_ATTR_CONVOLUTION_CONV_MODE &&
         *(const cudnnConvolutionMode_t *)arrayOfElements != CUDNN_CROSS_CORRELATION))
        return CUDNN_STATUS_BAD_PARAM;
    if (attributeName == CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE)
        return REAL(cudnnBackendSetAttribute, descriptor, attributeName, attributeType, 1,
                    &(int){*(const int *)arrayOfElements - (int)script.newer_knobs});
    if (attributeType == CUDNN_TYPE_BACKEND_DESCRIPTOR)
        note_reference(record, attributeName, elementCount, arrayOfElements);
    else
        note_value(record, attributeName, elementCount, arrayOfElements);
    return REAL(cudnnBackendSetAttribute, descriptor, attributeName, attributeType, elementCount,
                arrayOfElements);
}

static void charge_planning(cudnnBackendDescriptorType_t type)
{
    static long heuristics, plans;

    if (script.h200 == 0)
        return;
    if (type == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
        queue_charge_h200(heuristics++ ? H200_HEURISTIC_NS : H200_FIRST_HEURISTIC_NS);
    if (type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
        queue_charge_h200(plans++ ? H200_PLAN_NS : H200_FIRST_PLAN_NS);
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor)
{
    if (inside)
        return REAL(cudnnBackendFinalize, descriptor);
    struct record *record = record_of(descriptor);
    bool is_plan = record->type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
    int64_t count;

    queue_disturb(__func__);
    charge_planning(record->type);
    require(record->has_handle ||
                (!is_plan && record->type != CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR),
            RULE_LIVE_HANDLE, "a graph or plan without a handle");
    if (fails(__func__))
        return CUDNN_STATUS_INTERNAL_ERROR;
    if (REAL(cudnnBackendFinalize, descriptor) != CUDNN_STATUS_SUCCESS || !is_plan)
        return real_status;
    return REAL(cudnnBackendGetAttribute, descriptor, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                CUDNN_TYPE_INT64, 1, &count, &record->workspace_bytes);
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t const descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t requestedElementCount, int64_t *elementCount,
                                       void *arrayOfElements)
{
    static struct record *examined; /* the configuration whose engine was read last */

    if (!inside && fails(__func__))
        return CUDNN_STATUS_INTERNAL_ERROR;
    if (REAL(cudnnBackendGetAttribute, descriptor, attributeName, attributeType,
             requestedElementCount, elementCount, arrayOfElements) != CUDNN_STATUS_SUCCESS ||
        inside)
        return real_status;
    for (int64_t i = 0; attributeName == CUDNN_ATTR_ENGINEHEUR_RESULTS && i < requestedElementCount;
         i++)
        record_of(((cudnnBackendDescriptor_t *)arrayOfElements)[i])->description =
            record_of(descriptor)->description;
    if (attributeName == CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE)
        *(int *)arrayOfElements += (int)script.newer_knobs;
    if (attributeName == CUDNN_ATTR_ENGINECFG_ENGINE)
        examined = record_of(descriptor);
    if (attributeName == CUDNN_ATTR_ENGINE_GLOBAL_INDEX && examined)
        examined->description.engine = *(int64_t *)arrayOfElements;
    return CUDNN_STATUS_SUCCESS;
}
