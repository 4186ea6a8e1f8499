<?php
namespace App;

use Illuminate\Http\Request;
use Illuminate\Support\Facades\Route;
use Illuminate\Support\ServiceProvider;

final class Routes extends ServiceProvider
{
    public function boot(): void
    {
        Route::middleware('web')->get('/authors/{author}', function (Request $request, Author $author) {
            $books = $author->books()->where('cents', '>=', (int) $request->query('from'))->orderBy('title')->get();
            return view('author', ['author' => $author, 'books' => $books, 'visits' => $request->session()->increment('visits')]);
        });
    }
}
