cmake_minimum_required(VERSION 3.22)
project(softplus LANGUAGES CXX)

find_package(gpubench REQUIRED)
gpubench_add_executable(softplus NATIVE softplus.cu)
