"""Who is who: ids, namesakes and aliases."""
