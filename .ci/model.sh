# The engine under a model checker's schedules.
source .ci/common.sh

sh .ci/model-check
