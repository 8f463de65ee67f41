model.keeps := values
