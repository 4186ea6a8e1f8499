<?php
// A catalogue page: inheritance, a macro, filters and escaping, from templates that Twig has compiled to files.
require 'Twig/autoload.php';

$twig = new Twig\Environment(new Twig\Loader\FilesystemLoader(__DIR__ . '/templates'), ['cache' => getenv('STORAGE') . '/twig']);
$page = max(1, (int) ($_GET['page'] ?? 1));
$books = array_map(fn (int $number) => [
    'id' => $number,
    'title' => "notes on <tides> & \"currents\", part $number",
    'cents' => $number * 7919 % 9000 + 199,
    'stock' => $number * 31 % 7,
    'topics' => array_slice(['sea', 'weather', 'maps', 'history', 'boats'], $number % 3, 3),
], range($page * 40 - 39, $page * 40));

$twig->display('catalogue.twig', ['page' => $page, 'books' => $books, 'menu' => ['/' => 'Home', '/new' => 'New', '/basket' => 'Basket']]);
