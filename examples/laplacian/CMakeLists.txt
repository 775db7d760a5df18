cmake_minimum_required(VERSION 3.22)
project(Laplacian LANGUAGES C)

find_package(Quarkline 0.3 REQUIRED COMPONENTS PluginTools)

ql_add_plugin(laplacian plugin.c)
ql_add_kernels(laplacian BITS 64 32 16 SOURCES hop.c)
