// The stand-in's matrices. As in Metal, they have no negation and no division.
#pragma once

#include "numbers.h"

namespace metal::stand_in {

template <class T, int Columns, int Rows> struct Matrix {
    using Column = Vector<T, Rows>;
    Column columns[Columns];

    Matrix() = default;

    template <class... Given, If<sizeof...(Given) == Columns> = 0> Matrix(Given... given) : columns{given...} {}

    template <class Other> explicit Matrix(const Matrix<Other, Columns, Rows> &other) {
        for (int index = 0; index < Columns; index++) columns[index] = Column(other[index]);
    }

    template <class At> static Matrix of_columns(At at) {
        Matrix result;
        for (int index = 0; index < Columns; index++) result[index] = at(index);
        return result;
    }

    Column &operator[](long index) { return columns[index]; }
    const Column &operator[](long index) const { return columns[index]; }

    friend Matrix operator+(const Matrix &left, const Matrix &right) {
        return of_columns([&](int index) { return left[index] + right[index]; });
    }

    friend Matrix operator-(const Matrix &left, const Matrix &right) {
        return of_columns([&](int index) { return left[index] - right[index]; });
    }

    friend Matrix operator*(const Matrix &matrix, T scale) {
        return of_columns([&](int index) { return matrix[index] * scale; });
    }

    friend Matrix operator*(T scale, const Matrix &matrix) { return matrix * scale; }

    friend Column operator*(const Matrix &matrix, Vector<T, Columns> vector) {
        Column sum = matrix[0] * vector[0];
        for (int index = 1; index < Columns; index++) sum += matrix[index] * vector[index];
        return sum;
    }

    friend Vector<T, Columns> operator*(Column vector, const Matrix &matrix) {
        return generate<T, Vector<T, Columns>>([&](int index) { return dot(vector, matrix[index]); });
    }

    template <int Count> Matrix<T, Count, Rows> operator*(const Matrix<T, Count, Columns> &right) const {
        return Matrix<T, Count, Rows>::of_columns([&](int index) { return *this * right[index]; });
    }
};

} // namespace metal::stand_in

#define STAND_IN_MATRICES(scalar, columns) \
    using scalar##columns##x2 = stand_in::Matrix<scalar, columns, 2>; \
    using scalar##columns##x3 = stand_in::Matrix<scalar, columns, 3>; \
    using scalar##columns##x4 = stand_in::Matrix<scalar, columns, 4>;

namespace metal {

STAND_IN_MATRICES(half, 2)
STAND_IN_MATRICES(half, 3)
STAND_IN_MATRICES(half, 4)
STAND_IN_MATRICES(float, 2)
STAND_IN_MATRICES(float, 3)
STAND_IN_MATRICES(float, 4)

template <class T, int Columns, int Rows> auto transpose(const stand_in::Matrix<T, Columns, Rows> &matrix) {
    return stand_in::Matrix<T, Rows, Columns>::of_columns([&](int row) {
        return stand_in::generate<T, stand_in::Vector<T, Columns>>([&](int column) { return matrix[column][row]; });
    });
}

// By expansion along the first column.
template <class T, int N> T determinant(const stand_in::Matrix<T, N, N> &matrix) {
    if constexpr (N == 2) {
        return matrix[0][0] * matrix[1][1] - matrix[1][0] * matrix[0][1];
    } else {
        T sum = 0;
        for (int skipped = 0; skipped < N; skipped++) {
            auto minor = stand_in::Matrix<T, N - 1, N - 1>::of_columns([&](int column) {
                auto at = [&](int row) { return matrix[column + 1][row < skipped ? row : row + 1]; };
                return stand_in::generate<T, stand_in::Vector<T, N - 1>>(at);
            });
            sum += (skipped % 2 == 0 ? 1 : -1) * matrix[0][skipped] * determinant(minor);
        }
        return sum;
    }
}

} // namespace metal
