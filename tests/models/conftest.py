import pytest


@pytest.fixture(autouse=True)
def keys_and_quick_retries(workplace, quick_retries, monkeypatch):
    for provider in "OPENAI", "OPENROUTER", "ANTHROPIC", "GEMINI", "GROQ", "DEEPSEEK":
        monkeypatch.setenv(f"{provider}_API_KEY", "sk-test-0123456789abcdef")
