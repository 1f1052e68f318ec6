TESTS += model:regress/model/run.sh
model_NEEDS += all lab-image
