<?php
namespace App;

use Illuminate\Database\Eloquent\Model;

final class Book extends Model
{
    protected $casts = ['topics' => 'array'];

    public function getPriceAttribute(): string
    {
        return number_format($this->cents / 100, 2);
    }
}
