/* The part of CPython's stable ABI that the library uses. It is declared here so that one build,
 * made without Python's headers, loads into every interpreter from 3.10 on. */
#ifndef NUMLIFT_VERIFY_TALLY_PYTHON_H
#define NUMLIFT_VERIFY_TALLY_PYTHON_H

#include <sys/types.h>

typedef struct PyObject PyObject;

typedef struct {
    const char *name;
    PyObject *(*function)(PyObject *self, PyObject *const *arguments, ssize_t count);
    int flags;
    const char *doc;
} PyMethodDef;

typedef struct {
    char *buf;
    PyObject *obj;
    ssize_t len, itemsize;
    int readonly, ndim;
    const char *format;
    ssize_t *shape, *strides, *suboffsets;
    void *internal;
} Py_buffer;

enum { METH_FASTCALL = 0x80, PyBUF_RECORDS_RO = 0x1c, PyBUF_MAX_NDIM = 64 };

extern PyObject *PyExc_Exception;

void Py_IncRef(PyObject *object);
void Py_DecRef(PyObject *object);
PyObject *PyErr_Occurred(void);
PyObject *PyErr_NoMemory(void);
int PyErr_ExceptionMatches(PyObject *type);
void PyErr_Clear(void);

PyObject *PyObject_Type(PyObject *object);
PyObject *PyObject_GetItem(PyObject *object, PyObject *key);
PyObject *PyObject_CallFunctionObjArgs(PyObject *callable, ...);
int PyObject_IsTrue(PyObject *object);
int PyCallable_Check(PyObject *object);
int PyObject_GetBuffer(PyObject *object, Py_buffer *view, int flags);
void PyBuffer_Release(Py_buffer *view);

PyObject *PyBool_FromLong(long value);
PyObject *PyLong_FromUnsignedLongLong(unsigned long long value);
unsigned long long PyLong_AsUnsignedLongLongMask(PyObject *object);
double PyFloat_AsDouble(PyObject *object);
double PyComplex_RealAsDouble(PyObject *object);
double PyComplex_ImagAsDouble(PyObject *object);
const char *PyUnicode_AsUTF8AndSize(PyObject *object, ssize_t *size);
ssize_t PyTuple_Size(PyObject *tuple);
PyObject *PyTuple_GetItem(PyObject *tuple, ssize_t index);
ssize_t PyList_Size(PyObject *list);
PyObject *PyList_GetItem(PyObject *list, ssize_t index);
ssize_t PyDict_Size(PyObject *dict);
PyObject *PyDict_GetItem(PyObject *dict, PyObject *key);
int PyDict_Next(PyObject *dict, ssize_t *position, PyObject **key, PyObject **value);

PyObject *PyCapsule_New(void *pointer, const char *name, void (*destructor)(PyObject *));
void *PyCapsule_GetPointer(PyObject *capsule, const char *name);
PyObject *PyCFunction_NewEx(PyMethodDef *method, PyObject *self, PyObject *module);

#endif
