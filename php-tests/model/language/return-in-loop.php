<?php

// The loop's hold on its array outlives a catch that follows a return.
function firstValid(array $items)
{
    foreach ($items as $item) {
        try {
            if ($item->check()) {
                return $item;
            }
        } catch (Error $error) {
            echo $error->getMessage(), "\n";
        }
    }
}

class Loud
{
    public function __destruct()
    {
        throw new Exception('late');
    }
}

function leaves()
{
    try {
        foreach ([new Loud()] as $key => $unused) {
            unset($unused);
            return [$key];
        }
    } catch (Exception $exception) {
        echo "caught\n";
    }
}

firstValid([new stdClass(), new stdClass()]);
leaves();
