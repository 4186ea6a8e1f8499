<!doctype html>
<title>{{ $author->name }}</title>
<p>Visit {{ $visits }}</p>
<ul>
@foreach ($books as $book)
    <li class="{{ $loop->even ? 'even' : 'odd' }}">{{ $book->title }}: &euro;{{ $book->price }} ({{ implode(', ', $book->topics) }})</li>
@endforeach
</ul>
<p>{{ $books->count() }} books, {{ $books->sum('cents') }} cents in all</p>
