<?php
namespace App;

use Illuminate\Database\Eloquent\{Model, Relations\HasMany};

final class Author extends Model
{
    public function books(): HasMany
    {
        return $this->hasMany(Book::class);
    }
}
