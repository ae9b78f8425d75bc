/* convexp-worker-cudnn */
#include "backend/cudnn/backend.h"

int main(void)
{
    return worker_serve(&cudnn_ops);
}
