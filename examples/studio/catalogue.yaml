# Each variant of each product, from four sides:
# gesso render products -p catalogue.yaml -o 'shop/{scene}/{variant}-{view}.jpg' --contact-sheet shop/all.jpg
extends: product
views: {variants: all, around: 4}
