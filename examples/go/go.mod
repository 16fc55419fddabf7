module example/kernel

go 1.19
